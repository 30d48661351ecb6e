/* The examples that a learner may see, as weights on the patterns, with the tallies that several
 * learners start from. */
#pragma once

#include "daemon/classify/levels.h"

typedef struct {
    const Dataset *data;
    const atomic_bool *stop; /* once it is set, a learner may return a poor model early */
    uint32_t size;
    uint32_t *class_sizes;
    uint32_t *weights; /* per pattern; 0 for one that the learner must not look at */
    uint32_t *counts;  /* see training_counts */
    GArray *cases;     /* by pattern, and then by class */
    Levels *levels;    /* per attribute */
    double *bits;      /* n log n for each n up to `size` */
} Training;

/* Of the examples outside `fold`, or of all when `folds` is nullptr. */
Training *training_new(const Dataset *data, const uint8_t *folds, size_t fold,
                       const atomic_bool *stop);
void training_free(Training *training);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Training, training_free)

/* A pattern's weight, by class. */
static inline const uint32_t *training_counts(const Training *training, size_t pattern)
{
    return training->counts + pattern * training->data->class_count;
}
