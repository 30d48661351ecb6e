#include "daemon/cluster/curves.h"

#include <math.h>

#include "daemon/math/distance.h"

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
    DistanceTable *table; /* LAGS rows of log ratios per curve */
    double *squared_lengths;
    double *strengths;
};

Curves *curves_new(const double *baseline, size_t days, size_t count)
{
    g_autofree float *zeros = g_new0(float, count * LAGS * days + 1);
    Curves *curves = g_new(Curves, 1);
    *curves = (Curves){baseline, days,
                       distance_table_new(zeros, count * LAGS, days, distance_best_kernel()),
                       g_new0(double, count *LAGS + 1), g_new0(double, count + 1)};
    return curves;
}

void curves_free(Curves *curves)
{
    if (!curves)
        return;
    distance_table_free(curves->table);
    g_free(curves->squared_lengths);
    g_free(curves->strengths);
    g_free(curves);
}

/* Each day's ratio to the baseline as the days around it suggest, without the day itself. */
static void guess_from_neighbours(const Curves *curves, const float *pooled, double total,
                                  double *ratios)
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
static void estimate_ratios(const Curves *curves, const float *pooled, double total, double *ratios)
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

void curves_set(Curves *curves, size_t index, const float *pooled)
{
    size_t days = curves->days;
    double total = 0;
    for (size_t day = 0; day < days; day++)
        total += pooled[day];
    g_autofree double *ratios = g_new0(double, days + 2); /* the ends are repeated */
    estimate_ratios(curves, pooled, total, ratios + 1);
    ratios[0] = ratios[1];
    ratios[days + 1] = ratios[days];

    g_autofree float *row = g_new(float, days);
    for (size_t lag = 0; lag < LAGS; lag++) {
        double sum = 0, squared_length = 0, strength = 0;
        for (size_t day = 0; day < days; day++)
            sum += curves->baseline[day] * ratios[day + lag];
        for (size_t day = 0; day < days; day++) {
            row[day] = logf((float)(ratios[day + lag] / sum));
            squared_length += (double)row[day] * row[day];
            strength += curves->baseline[day] * ratios[day + lag] / sum * row[day];
        }
        distance_table_set(curves->table, index * LAGS + lag, row);
        curves->squared_lengths[index * LAGS + lag] = squared_length;
        if (lag == ON_TIME)
            curves->strengths[index] = strength;
    }
}

double curves_strength(const Curves *curves, size_t index)
{
    return curves->strengths[index];
}

void curves_fit(const Curves *curves, const float *counts, size_t first, size_t count,
                double *gains)
{
    double length = 0;
    for (size_t day = 0; day < curves->days; day++)
        length += (double)counts[day] * counts[day];
    length = sqrt(length);
    float scale = (float)(1 / fmax(length, 1));
    g_autofree float *direction = g_new(float, curves->days);
    for (size_t day = 0; day < curves->days; day++)
        direction[day] = counts[day] * scale;

    size_t before = first * LAGS % DISTANCE_PANEL, rows = before + count * LAGS;
    g_autofree float *squared = g_new(float, rows + 1);
    distance_block(curves->table, first * LAGS - before, rows, direction, 1, INFINITY, squared);
    for (size_t i = 0; i < count; i++) {
        double at_lag[LAGS];
        for (size_t lag = 0; lag < LAGS; lag++)
            at_lag[lag] = length / 2 *
                          (1 + curves->squared_lengths[(first + i) * LAGS + lag] -
                           squared[before + i * LAGS + lag]);
        gains[i] = fmax(at_lag[ON_TIME], LAG_DISCOUNT * fmax(at_lag[0], at_lag[2]) - LAG_COST);
    }
}
