#include "daemon/cluster/drift.h"

#include <math.h>
#include <stdlib.h>

#include "daemon/cluster/surprise.h"

enum {
    WEEK = 7,
    MEMORY = 4 * WEEK, /* days that tell what is usual for a weekday, and how noisy a cluster is */
    LEAST_CHANGE = 10, /* sessions */
};

/* A day is partial below this share of the ordinary traffic of the days around it. */
constexpr double PARTIAL_SHARE = 0.6;

/* In standard deviations. With DAILY_WOBBLE, even a busy cluster must rise by 55% or fall by 43%.
 */
constexpr double LEAST_SURPRISE = 4.0;

/* Four fifths of a normal variable's values lie within this many deviations. */
constexpr double NOISE_QUANTILE = 0.8;
constexpr double NOISE_QUANTILE_DEVIATIONS = 1.28;

typedef struct {
    double values[MEMORY];
    size_t count;
} Sample;

static void sample_add(Sample *sample, double value)
{
    if (sample->count < G_N_ELEMENTS(sample->values))
        sample->values[sample->count++] = value;
}

static int rising(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* NaN for an empty sample. */
static double sample_quantile(Sample *sample, double share)
{
    if (sample->count == 0)
        return NAN;
    qsort(sample->values, sample->count, sizeof *sample->values, rising);
    double place = share * (double)(sample->count - 1);
    return (sample->values[(size_t)floor(place)] + sample->values[(size_t)ceil(place)]) / 2;
}

static bool is_partial(const DriftDays *days, size_t index)
{
    Sample near = {}, same_weekday = {};
    for (size_t i = index - MIN(index, MEMORY); i < MIN(days->count, index + MEMORY + 1); i++) {
        int distance = abs(days->days[i] - days->days[index]);
        if (i != index && i + WEEK >= index && i <= index + WEEK)
            sample_add(&near, days->baseline[i]);
        if (i != index && distance % WEEK == 0)
            sample_add(&same_weekday, days->baseline[i]);
    }
    double usual = fmin(sample_quantile(&near, 0.5), sample_quantile(&same_weekday, 0.5));
    return days->baseline[index] < PARTIAL_SHARE * usual;
}

DriftDays *drift_days_new(const int32_t *days, const double *baseline, size_t count)
{
    DriftDays *made = g_new(DriftDays, 1);
    *made = (DriftDays){count, g_memdup2(days, count * sizeof *days),
                        g_memdup2(baseline, count * sizeof *baseline), g_new(bool, count)};
    for (size_t i = 0; i < count; i++)
        made->partial[i] = is_partial(made, i);
    return made;
}

void drift_days_free(DriftDays *days)
{
    if (!days)
        return;
    g_free(days->days);
    g_free(days->baseline);
    g_free(days->partial);
    g_free(days);
}

/* In standard deviations; the roots keep it fair for small counts. */
static double deviation_of(double sessions, double expected)
{
    return 2 * (sqrt(sessions + 0.375) - sqrt(expected + 0.375)) /
           sqrt(1 + DAILY_WOBBLE * expected);
}

/* The sessions that a day should have, by the week before it and by its weekday in earlier weeks.
 * Both are NaN when either cannot be told. */
typedef struct {
    double low, high;
} Usual;

static Usual usual_on(const DriftDays *days, const uint32_t *sessions, size_t index)
{
    Sample recent = {}, same_weekday = {};
    for (size_t i = index; i-- > index - MIN(index, MEMORY);) {
        if (days->partial[i])
            continue;
        double scaled = sessions[i] * days->baseline[index] / days->baseline[i];
        if (recent.count < WEEK)
            sample_add(&recent, scaled);
        if ((days->days[index] - days->days[i]) % WEEK == 0)
            sample_add(&same_weekday, scaled);
    }
    if (days->partial[index] || recent.count < WEEK || same_weekday.count == 0)
        return (Usual){NAN, NAN};
    double lately = sample_quantile(&recent, 0.5);
    return (Usual){MIN(lately, sample_quantile(&same_weekday, 0.25)),
                   MAX(lately, sample_quantile(&same_weekday, 0.75))};
}

/* How many times noisier than chance the cluster was before a day; at least 1. */
static double noise_before(const Usual *usual, const uint32_t *sessions, size_t index)
{
    Sample misses = {};
    for (size_t i = index - MIN(index, MEMORY); i < index; i++)
        if (!isnan(usual[i].low))
            sample_add(&misses, fmin(fabs(deviation_of(sessions[i], usual[i].low)),
                                     fabs(deviation_of(sessions[i], usual[i].high))));
    if (misses.count < WEEK)
        return 1;
    return fmax(1, sample_quantile(&misses, NOISE_QUANTILE) / NOISE_QUANTILE_DEVIATIONS);
}

static Shift judge_day(const DriftDays *days, const Usual *usual, const uint32_t *sessions,
                       size_t index)
{
    Shift shift = {.day = days->days[index], .sessions = sessions[index]};
    shift.expected = CLAMP(shift.sessions, usual[index].low, usual[index].high);
    double surprise = deviation_of(shift.sessions, shift.expected);
    if (fabs(shift.sessions - shift.expected) >= LEAST_CHANGE &&
        fabs(surprise) >= LEAST_SURPRISE * noise_before(usual, sessions, index))
        shift.direction = surprise > 0 ? 1 : -1;
    return shift;
}

/* A shift lasts until the sessions are most of the way back, or are no surprise for a week. */
typedef struct {
    int direction;
    double way_back; /* in sessions over the baseline */
    size_t last_surprise;
} Episode;

static bool is_over(const Episode *episode, size_t index, double level)
{
    return index > episode->last_surprise + WEEK ||
           episode->direction * (level - episode->way_back) < 0;
}

Shift drift_find_shift(const DriftDays *days, const uint32_t *sessions, int32_t after)
{
    g_autofree Usual *usual = g_new(Usual, days->count);
    Shift found = {};
    Episode episode = {};
    for (size_t i = 0; i < days->count; i++) {
        usual[i] = usual_on(days, sessions, i);
        if (isnan(usual[i].low))
            continue;
        Shift shift = judge_day(days, usual, sessions, i);
        if (shift.direction && shift.direction != episode.direction) {
            episode.direction = shift.direction;
            episode.way_back = (3 * shift.expected + shift.sessions) / 4 / days->baseline[i];
            found = shift.day > after ? shift : found;
        }
        if (shift.direction)
            episode.last_surprise = i;
        else if (is_over(&episode, i, sessions[i] / days->baseline[i]))
            episode.direction = 0;
    }
    return found;
}

bool drift_rests_on_partial_days(const DriftDays *days, const uint32_t *sessions)
{
    double total = 0, on_partial = 0, on_whole = 0;
    for (size_t i = 0; i < days->count; i++)
        total += sessions[i];
    for (size_t i = 0; i < days->count; i++) {
        double surprise = deviation_of(sessions[i], total * days->baseline[i]);
        *(days->partial[i] ? &on_partial : &on_whole) += surprise * surprise - 1;
    }
    return on_partial > MAX(on_whole, 0);
}
