/* Compares all the models by cross-validation. */
#pragma once

#include <stdatomic.h>

#include "daemon/classify/metrics.h"
#include "daemon/classify/options.h"

typedef struct {
    const char *name;
    Metrics *metrics;     /* nullptr when the comparison has a reason */
    double build_seconds; /* to train on one fold's examples */
    bool beats_chance;    /* its ROC area is above a half by more than luck explains */
    bool beats_floor;     /* that, and it is right more often than the floor */
} ModelResult;

typedef struct {
    const char *reason; /* why nothing could be compared, or nullptr */
    const ModelResult
        *served; /* the best by ROC area; this and the floor are nullptr with a reason */
    const ModelResult *floor;
    /* What the served model said of each example in the fold that did not train on it, at
     * [example * class_count + class]. nullptr with a reason. */
    double *probabilities;
    size_t model_count;
    ModelResult models[];
} Comparison;

/* Uses all cores. nullptr when `stop`, which may be nullptr, was set meanwhile. */
Comparison *ensemble_compare(const Dataset *data, const ClassifyOptions *options, uint64_t seed,
                             const atomic_bool *stop);
void comparison_free(Comparison *comparison);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comparison, comparison_free)
