/* The distinct values that one attribute takes in a training set. With them a learner counts into
 * a table where it would otherwise sort. */
#pragma once

#include "daemon/classify/dataset.h"

constexpr uint32_t LEVEL_MISSING = UINT32_MAX;

typedef struct {
    uint32_t count;    /* a nominal attribute has a level for each value, seen or not */
    double *values;    /* of each level, rising; nullptr for a nominal attribute */
    uint32_t *sizes;   /* the examples at [level * class_count + class] */
    uint32_t *indices; /* the level of each pattern that is in the training set */
} Levels;

Levels *levels_new(const Training *training, size_t attribute);
void levels_free(Levels *levels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Levels, levels_free)

/* How many of `count` rising numbers are below `value`. */
size_t levels_below(const double *rising, size_t count, double value);
