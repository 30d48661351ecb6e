/* Deals examples into the folds of a cross-validation. */
#pragma once

#include "daemon/classify/dataset.h"

#define FOLD_COUNT 10

/* The fold of each example. A group stays together, and each class is spread as evenly as the
 * groups allow. The caller frees the result. */
uint8_t *folds_deal(const Dataset *data, size_t fold_count, uint64_t seed);

/* Whether there are two groups, so that every fold leaves something to train on. */
bool folds_can_part(const Dataset *data);
