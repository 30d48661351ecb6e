#include "daemon/cluster/surprise.h"

#include <math.h>

#include "daemon/math/series.h"

/* Wobble averages out over a stretch of days, but a lasting difference of 5% is no news either. */
constexpr double LASTING_WOBBLE = 0.0025;

constexpr int DAYS_PER_WEEK = 7;
constexpr int FIRST_SATURDAY = 2; /* 1970-01-03 */

typedef struct {
    double count;
    double expected;
    double squares; /* of each day's expected count */
} Stretch;

static Stretch between(const Stretch *before, const Stretch *after)
{
    return (Stretch){after->count - before->count, after->expected - before->expected,
                     after->squares - before->squares};
}

static Stretch with_day(Stretch stretch, double count, double expected)
{
    return (Stretch){stretch.count + count, stretch.expected + expected,
                     stretch.squares + expected * expected};
}

/* Stretches field by field, so that each step is a short loop, which can be vectorised. */
constexpr int SLICE = 64;
typedef struct {
    size_t length;
    double counts[SLICE], expected[SLICE], squares[SLICE];
} Slice;

static void slice_add(Slice *slice, Stretch stretch)
{
    slice->counts[slice->length] = stretch.count;
    slice->expected[slice->length] = stretch.expected;
    slice->squares[slice->length++] = stretch.squares;
}

/* Poisson deviances, scaled to each stretch's variance: about chi-squared with one degree. */
static void find_deviances(const Slice *slice, double wobble, double *restrict deviances)
{
    float logs[SLICE];
    for (size_t i = 0; i < slice->length; i++)
        logs[i] = (float)(slice->counts[i] / slice->expected[i]);
    /* Empty days come at random, so listing the others is cheaper than a branch for each. */
    uint8_t filled[SLICE] = {};
    size_t filled_count = 0;
    for (size_t i = 0; i < slice->length; i++) {
        filled[filled_count] = (uint8_t)i;
        filled_count += slice->counts[i] > 0;
    }
    for (size_t i = 0; i < filled_count; i++)
        logs[filled[i]] = logf(logs[filled[i]]);
    for (size_t i = 0; i < slice->length; i++) {
        double count = slice->counts[i], expected = slice->expected[i];
        deviances[i] = 2 * (expected - count + count * logs[i]) /
                       (1 + wobble * slice->squares[i] / expected + LASTING_WOBBLE * expected);
    }
}

typedef struct {
    double all, oddest;
} Deviance;

/* Empties the slice into `sum`. */
static void add_deviances(Deviance *sum, Slice *slice, double wobble)
{
    double deviances[SLICE];
    find_deviances(slice, wobble, deviances);
    Deviance grown = *sum;
    for (size_t i = 0; i < slice->length; i++) {
        if (slice->expected[i] > 0) {
            grown.all += deviances[i];
            grown.oddest = MAX(grown.oddest, deviances[i]);
        }
    }
    *sum = grown;
    slice->length = 0;
}

/* Chernoff's bound on the tail of chi-squared, in nats. */
static double tail(double chi_squared, double degrees)
{
    if (degrees < 1 || chi_squared <= degrees)
        return 0;
    return (chi_squared - degrees - degrees * log(chi_squared / degrees)) / 2;
}

/* Cuts the days into stretches of `width`, the newest of them `newest` days long, and asks of all
 * together and of the oddest alone. `sums` are running totals. */
static double surprise_at_width(const Stretch *sums, size_t days, size_t width, size_t newest,
                                double wobble)
{
    Deviance sum = {};
    Slice slice;
    slice.length = 0;
    double stretches = 0;
    for (size_t end = days, length = newest; end > 0; length = width) {
        size_t start = end > length ? end - length : 0;
        slice_add(&slice, between(&sums[start], &sums[end]));
        if (slice.length == SLICE || start == 0)
            add_deviances(&sum, &slice, wobble);
        stretches++;
        end = start;
    }
    return MAX(tail(sum.all, stretches - 1), tail(sum.oddest, 1) - log(stretches));
}

static double surprise_at_weekends(const ClusterInput *input, const float *counts,
                                   const double *shares, double total, double wobble)
{
    Stretch parts[2] = {};
    for (size_t day = 0; day < input->day_count; day++) {
        bool weekend = (input->days[day] - FIRST_SATURDAY + DAYS_PER_WEEK) % DAYS_PER_WEEK < 2;
        parts[weekend] = with_day(parts[weekend], counts[day], total * shares[day]);
    }
    Deviance sum = {};
    Slice slice = {};
    slice_add(&slice, parts[0]);
    slice_add(&slice, parts[1]);
    add_deviances(&sum, &slice, wobble);
    return tail(sum.all, 1);
}

double surprise_of(const ClusterInput *input, const float *counts, const double *shares,
                   double wobble)
{
    size_t days = input->day_count;
    double total = series_total(counts, days);
    g_autofree Stretch *sums = g_new(Stretch, days + 1);
    Stretch sum = sums[0] = (Stretch){};
    for (size_t day = 0; day < days; day++)
        sums[day + 1] = sum = with_day(sum, counts[day], total * shares[day]);

    double surprise = input->days ? surprise_at_weekends(input, counts, shares, total, wobble) : 0;
    surprise = fmax(surprise, surprise_at_width(sums, days, 1, 1, wobble));
    for (size_t width = 2; width < days; width *= 2) {
        surprise = fmax(surprise, surprise_at_width(sums, days, width, width, wobble));
        surprise = fmax(surprise, surprise_at_width(sums, days, width, width / 2, wobble));
    }
    return surprise;
}

/* The mean of c * ln(c / expected) for a count c that only wobbles. The two Poisson terms are
 * fits, within 0.03 of the exact sum. */
static double chance_gain(double expected)
{
    double poisson = expected < 0.5 ? expected * (0.62 * expected - logf((float)expected))
                                    : 0.5 + 0.09 / MAX(expected, 1.5);
    return poisson + DAILY_WOBBLE * expected / 2;
}

double surprise_excess(const float *counts, const double *shares, size_t days)
{
    double total = series_total(counts, days), excess = 0;
    for (size_t day = 0; day < days && total > 0; day++) {
        double expected = total * shares[day];
        if (counts[day] > 0)
            excess += counts[day] * logf((float)(counts[day] / expected));
        excess -= chance_gain(expected);
    }
    return excess;
}
