/* Steps that both kinds of signature take. Each works in place. */
#pragma once

#include <stddef.h>

/* To mean 0 and variance 1; to all zeros when the values never vary. */
void series_standardise(double *values, size_t count);

/* Leaves the count - length + 1 averages at the start. */
void series_moving_average(double *values, size_t count, size_t length);
