#include "daemon/cluster/curves.h"

#include <math.h>
#include <string.h>

#include "daemon/cluster/points.h"
#include "daemon/math/series.h"

constexpr int LAGS = 3; /* a day early, on time, a day late */
constexpr int ON_TIME = 1;

/* In nats: a lag must earn its place. */
constexpr int LAG_COST = 2;
constexpr double LAG_DISCOUNT = 0.9;

/* A day leans on as many days around it as should hold this many sessions. */
constexpr double NEIGHBOUR_SESSIONS = 30.0;
constexpr int DAYS_PER_REACH = 8;  /* but on no more than this share of the days to each side */
constexpr int NEIGHBOUR_PRIOR = 2; /* sessions that follow the baseline */

/* Bounds on how many sessions the neighbours count for on each day. */
constexpr int LEAST_TRUST = 2;
constexpr double MOST_TRUST = 8.0;

/* A gain is the dot product of the counts with a curve's log ratios to the baseline. The distance
 * kernel supplies it, as (|a|^2 + |b|^2 - |a - b|^2) / 2. */
struct Curves {
    const double *baseline;
    size_t days;
    Points *rows; /* LAGS rows of log ratios per curve */
    double *squared_lengths;
    double *strengths;
};

struct Cohort {
    DistanceTable *directions;
    double lengths[COHORT_SIZE];
};

Curves *curves_new(const double *baseline, size_t days, size_t count)
{
    Curves *curves = g_new(Curves, 1);
    *curves = (Curves){baseline, days, points_new(count * LAGS, days),
                       g_new0(double, count *LAGS + 1), g_new0(double, count + 1)};
    return curves;
}

void curves_free(Curves *curves)
{
    if (!curves)
        return;
    points_free(curves->rows);
    g_free(curves->squared_lengths);
    g_free(curves->strengths);
    g_free(curves);
}

/* Each day's ratio to the baseline as the days around it suggest, without the day itself. */
static void guess_from_neighbours(const Curves *curves, const float *pooled, double total,
                                  double *restrict ratios)
{
    size_t days = curves->days;
    size_t reach = (size_t)fmin(1 + NEIGHBOUR_SESSIONS / 2 * (double)days / total,
                                (double)days / DAYS_PER_REACH + 1);
    double count = 0, share = 0;
    for (size_t edge = 0; edge < days + reach; edge++) {
        if (edge < days) {
            count += pooled[edge];
            share += curves->baseline[edge];
        }
        if (edge > 2 * reach) {
            count -= pooled[edge - 2 * reach - 1];
            share -= curves->baseline[edge - 2 * reach - 1];
        }
        if (edge >= reach) {
            size_t day = edge - reach;
            ratios[day] = (count - pooled[day] + NEIGHBOUR_PRIOR) /
                          (total * (share - curves->baseline[day]) + NEIGHBOUR_PRIOR);
        }
    }
}

/* A smooth curve trusts each day's neighbours, and a jagged one the day itself: the gamma prior's
 * strength comes from how far the days stray from the guesses, beyond Poisson noise. */
static void estimate_ratios(const Curves *curves, const float *pooled, double total,
                            double *restrict ratios)
{
    guess_from_neighbours(curves, pooled, total, ratios);
    double strays = 0, scale = 0;
    for (size_t day = 0; day < curves->days; day++) {
        double expected = total * curves->baseline[day] * ratios[day];
        strays += (pooled[day] - expected) * (pooled[day] - expected) - pooled[day];
        scale += expected * expected;
    }
    double trust = strays > scale / MOST_TRUST ? fmax(scale / strays, LEAST_TRUST) : MOST_TRUST;
    for (size_t day = 0; day < curves->days; day++)
        ratios[day] = (pooled[day] + trust) / (total * curves->baseline[day] + trust / ratios[day]);
}

/* The logarithms have a loop to themselves, since nothing beside a call is vectorised. */
static void take_logs(const double *ratios, double sum, size_t days, float *row)
{
    for (size_t day = 0; day < days; day++)
        row[day] = (float)(ratios[day] / sum);
    for (size_t day = 0; day < days; day++)
        row[day] = logf(row[day]);
}

void curves_set(Curves *curves, size_t index, const float *pooled)
{
    size_t days = curves->days;
    g_autofree double *ratios = g_new0(double, days + 2); /* the ends are repeated */
    estimate_ratios(curves, pooled, series_total(pooled, days), ratios + 1);
    ratios[0] = ratios[1];
    ratios[days + 1] = ratios[days];

    double sums[LAGS] = {}, squared_lengths[LAGS] = {}, strength = 0;
    for (size_t day = 0; day < days; day++)
#pragma GCC unroll 3
        for (size_t lag = 0; lag < LAGS; lag++)
            sums[lag] += curves->baseline[day] * ratios[day + lag];
    float *rows = points_row(curves->rows, index * LAGS);
    for (size_t lag = 0; lag < LAGS; lag++)
        take_logs(ratios + lag, sums[lag], days, rows + lag * days);
    for (size_t day = 0; day < days; day++) {
#pragma GCC unroll 3
        for (size_t lag = 0; lag < LAGS; lag++)
            squared_lengths[lag] += (double)rows[lag * days + day] * rows[lag * days + day];
        strength += curves->baseline[day] * ratios[day + ON_TIME] / sums[ON_TIME] *
                    rows[ON_TIME * days + day];
    }
    memcpy(curves->squared_lengths + index * LAGS, squared_lengths, sizeof squared_lengths);
    curves->strengths[index] = strength;
}

double curves_strength(const Curves *curves, size_t index)
{
    return curves->strengths[index];
}

static void scale_counts(const float *counts, float scale, size_t days, float *restrict scaled)
{
    for (size_t day = 0; day < days; day++)
        scaled[day] = counts[day] * scale;
}

Cohort *cohort_new(const float *const *series, size_t count, size_t days)
{
    Cohort *cohort = g_new0(Cohort, 1);
    g_autoptr(Points) directions = points_new(count, days);
    for (size_t i = 0; i < count; i++) {
        cohort->lengths[i] = sqrt(series_squares(series[i], days));
        scale_counts(series[i], (float)(1 / MAX(cohort->lengths[i], 1)), days,
                     points_row(directions, i));
    }
    cohort->directions = distance_table_new(directions->rows, count, days, distance_best_kernel());
    return cohort;
}

void cohort_free(Cohort *cohort)
{
    if (!cohort)
        return;
    distance_table_free(cohort->directions);
    g_free(cohort);
}

/* `squared` has a row of distances for each lag. */
static void find_gains(const double *squared_lengths, const Cohort *cohort, const float *squared,
                       double *restrict gains)
{
    for (size_t i = 0; i < COHORT_SIZE; i++) {
        double at_lag[LAGS];
#pragma GCC unroll 3
        for (size_t lag = 0; lag < LAGS; lag++)
            at_lag[lag] = cohort->lengths[i] / 2 *
                          (1 + squared_lengths[lag] - squared[lag * COHORT_SIZE + i]);
        double lagged = LAG_DISCOUNT * MAX(at_lag[0], at_lag[2]) - LAG_COST;
        gains[i] = MAX(at_lag[ON_TIME], lagged);
    }
}

void curves_fit(const Curves *curves, size_t first, size_t count, const Cohort *cohort,
                Gains *gains)
{
    float squared[CURVES_AT_ONCE][LAGS * COHORT_SIZE];
    distance_block(cohort->directions, 0, COHORT_SIZE, points_row(curves->rows, first * LAGS),
                   count * LAGS, INFINITY, (float *)squared);
    for (size_t i = 0; i < count; i++)
        find_gains(curves->squared_lengths + (first + i) * LAGS, cohort, squared[i], gains[i]);
}
