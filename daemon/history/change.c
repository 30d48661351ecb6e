/* A likelihood-ratio test of two binomial rates, scaled down by the series' own dispersion. */
#include "daemon/history/change.h"

#include <glib.h>
#include <math.h>

/* Until its own days say otherwise, a series is taken to vary by 12% beyond chance. That belief
 * weighs as much as this many days. */
constexpr double PRIOR_WOBBLE = 0.12 * 0.12;
constexpr int PRIOR_DAYS = 4;

/* An event makes a step up and a step down, and neither is noise. */
constexpr int EVENT_STEPS = 2;

typedef struct {
    double count;
    double whole;
    double days;
} Sum;

/* The squared steps from one day's residual to the next. */
typedef struct {
    double sum;
    size_t count;
    double largest[EVENT_STEPS + 1]; /* in falling order */
} Steps;

static bool is_evidence(const ChangeDays *days, const double *wholes, size_t day)
{
    return !days->partial[day] && wholes[day] > 0;
}

/* Half a session nearer to what is expected, which keeps the test fair for small counts. */
static double deviance_of(Sum sum, double rate)
{
    double expected = rate * sum.whole;
    double count = sum.count + CLAMP(expected - sum.count, -0.5, 0.5);
    return 2 * (count * log(count / expected) +
                (sum.whole - count) * log1p((expected - count) / (sum.whole - expected)));
}

/* Anscombe's transform, under which chance alone gives a variance of 1. */
static double stabilise(double count, double whole)
{
    return 2 * sqrt(whole + 0.5) * asin(sqrt((count + 0.375) / (whole + 0.75)));
}

static void steps_add(Steps *steps, double square)
{
    steps->sum += square;
    steps->count++;
    for (size_t i = 0; i < G_N_ELEMENTS(steps->largest); i++) {
        double smaller = MIN(square, steps->largest[i]);
        steps->largest[i] = MAX(square, steps->largest[i]);
        square = smaller;
    }
}

static Steps find_steps(const ChangeDays *days, const double *counts, const double *wholes,
                        const Sum *sums)
{
    Steps steps = {};
    Stretch last_stretch = STRETCH_COUNT;
    double last = 0;
    for (size_t day = 0; day < days->count; day++) {
        if (!is_evidence(days, wholes, day))
            continue;
        Stretch stretch = days->stretches[day];
        double expected = wholes[day] * sums[stretch].count / sums[stretch].whole;
        double residual = stabilise(counts[day], wholes[day]) - stabilise(expected, wholes[day]);
        if (stretch == last_stretch)
            steps_add(&steps, (residual - last) * (residual - last) / 2);
        last = residual;
        last_stretch = stretch;
    }
    return steps;
}

/* The variance as a multiple of chance's, and one standard error high, since it is an estimate. */
static double dispersion_of(Steps steps, double prior)
{
    for (size_t i = 0; i < EVENT_STEPS; i++)
        steps.sum -= steps.largest[i] - steps.largest[EVENT_STEPS];
    double weight = (double)steps.count + PRIOR_DAYS;
    return MAX((steps.sum + PRIOR_DAYS * prior) / weight * (1 + sqrt(2 / weight)), 1);
}

double change_deviations(const ChangeDays *days, const double *counts, const double *wholes)
{
    Sum sums[STRETCH_COUNT] = {};
    for (size_t day = 0; day < days->count; day++) {
        Sum *sum = &sums[days->stretches[day]];
        if (is_evidence(days, wholes, day))
            *sum = (Sum){sum->count + counts[day], sum->whole + wholes[day], sum->days + 1};
    }
    Sum before = sums[STRETCH_BEFORE], after = sums[STRETCH_AFTER];
    double count = before.count + after.count, whole = before.whole + after.whole;
    if (before.days == 0 || after.days == 0 || count == 0 || count >= whole)
        return 0;
    double rate = count / whole;
    double deviance = MAX(deviance_of(before, rate) + deviance_of(after, rate), 0);
    double prior = 1 + PRIOR_WOBBLE * (1 - rate) * count / (before.days + after.days);
    double dispersion = dispersion_of(find_steps(days, counts, wholes, sums), prior);
    return copysign(sqrt(deviance / dispersion), after.count - rate * after.whole);
}
