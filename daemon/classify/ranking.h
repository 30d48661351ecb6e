/* Sorts numbers in time that grows only as their count does. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    double value;  /* never NaN */
    uint32_t item; /* the caller's */
} Ranked;

/* By rising value. Equals keep their order. */
void ranking_sort(Ranked *ranked, size_t count);
