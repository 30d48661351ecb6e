/* Arithmetic on a value for each day. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* To mean 0 and variance 1; to all zeros when the values never vary. */
void series_standardise(double *values, size_t count);

/* Leaves the count - length + 1 averages at the start. */
void series_moving_average(double *values, size_t count, size_t length);

double series_sessions(const uint32_t *counts, size_t count);

/* The sum of the values, and of their squares. */
double series_total(const float *counts, size_t count);
double series_squares(const float *counts, size_t count);

/* Adds `factor` times each of the values to its sum. */
void series_add(float *restrict sums, const float *values, float factor, size_t count);
