#include "daemon/math/series.h"

#include <math.h>

/* A deviation below this is rounding, which normalising would blow up into a shape. */
constexpr double LEAST_DEVIATION = 1e-12;

void series_standardise(double *values, size_t count)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    double mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    double deviation = sqrt(squares / (double)count);
    double scale = deviation < LEAST_DEVIATION ? 0 : 1 / deviation;
    for (size_t i = 0; i < count; i++)
        values[i] = (values[i] - mean) * scale;
}

void series_moving_average(double *values, size_t count, size_t length)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
        if (i + 1 >= length) {
            double oldest = values[i + 1 - length];
            values[i + 1 - length] = sum / (double)length;
            sum -= oldest;
        }
    }
}

double series_sessions(const uint32_t *counts, size_t count)
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += counts[i];
    return (double)total;
}

/* Each addition waits for the one before it, so several sums are kept. */
static inline double sum_powers(const float *counts, size_t count, bool squared)
{
    constexpr int SUMS = 8;
    double sums[SUMS] = {}, total = 0;
    size_t done = 0;
    for (; done + SUMS <= count; done += SUMS)
#pragma GCC unroll 8
        for (size_t i = 0; i < SUMS; i++)
            sums[i] += (double)counts[done + i] * (squared ? counts[done + i] : 1);
    for (; done < count; done++)
        total += (double)counts[done] * (squared ? counts[done] : 1);
    for (size_t i = 0; i < SUMS; i++)
        total += sums[i];
    return total;
}

double series_total(const float *counts, size_t count)
{
    return sum_powers(counts, count, false);
}

double series_squares(const float *counts, size_t count)
{
    return sum_powers(counts, count, true);
}

void series_add(float *restrict sums, const float *values, float factor, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += factor * values[i];
}
