/* Puts an attribute's values into so few bins that a byte names each. Bin 0 holds missing values,
 * and nominal ones that are too rare for a bin of their own. */
#pragma once

#include "daemon/classify/training.h"

typedef struct {
    size_t attribute;
    size_t bin_count;
    double *edges;  /* numeric: the largest value of each bin from 1 to the last but one */
    uint8_t *named; /* nominal: each value's bin */
} Binning;

Binning binning_fit(const Training *training, size_t attribute);
void binning_clear(Binning *binning);

uint8_t binning_find(const Binning *binning, double value);

/* Writes the bin of each pattern, and returns how many examples the fullest bin has. */
uint32_t binning_apply(const Binning *binning, const Training *training, uint8_t *bins);
