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
