/* The distinct values that one attribute takes in a training set. With them a learner counts into
 * a table where it would otherwise sort. */
#pragma once

#include <math.h>

#include "daemon/classify/dataset.h"

/* The examples of one pattern and class. */
typedef struct {
    uint32_t pattern, label;
    double weight;
} Case;

/* After the `count` levels comes one more, which stands for a missing value. */
typedef struct {
    uint32_t count;    /* a nominal attribute has a level for each value, seen or not */
    double *values;    /* of each level, rising; nullptr for a nominal attribute */
    uint32_t *sizes;   /* the examples at [level * class_count + class] */
    uint32_t *indices; /* the level of each pattern; missing outside the training set */
} Levels;

/* `weights` is per pattern, and 0 for those of which there is no case. */
Levels levels_find(const Dataset *data, size_t attribute, const uint32_t *weights,
                   const GArray *cases);
void levels_clear(Levels *levels);

/* As a pattern would hold it. */
static inline double levels_value(const Levels *levels, size_t level)
{
    if (level == levels->count)
        return NAN;
    return levels->values ? levels->values[level] : level;
}

/* The examples of all classes. */
uint32_t levels_size(const Levels *levels, size_t level, size_t class_count);

/* How many of `count` rising numbers are below `value`. */
size_t levels_below(const double *rising, size_t count, double value);
