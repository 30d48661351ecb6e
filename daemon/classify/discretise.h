/* Cuts a numeric attribute into intervals that tell the classes apart (Fayyad and Irani, 1993). */
#pragma once

#include "daemon/classify/training.h"

/* The cut points, as doubles in rising order. None when no cut pays for its description. */
GArray *discretise_cuts(const Training *training, size_t attribute);

/* The interval that holds `value`, from 0 to cuts->len. A cut belongs to the one below it. */
uint32_t discretise_interval(const GArray *cuts, double value);
