/* How C4.5 (Quinlan, 1993 and 1996) chooses the test at a node of a decision tree. */
#pragma once

#include "daemon/classify/training.h"

/* Weights and gains that differ by less are equal. */
constexpr double TREE_EPSILON = 1e-6;

typedef struct {
    size_t attribute;
    size_t branch_count; /* 0 for no test */
    double threshold;    /* the largest number of the first branch; NaN for a nominal attribute */
} Split;

/* Working space for one tree, and so for one thread. `training` must outlive it. */
typedef struct Splitter Splitter;

Splitter *splitter_new(const Training *training);
void splitter_free(Splitter *splitter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Splitter, splitter_free)

/* Of the tests with at least the average gain, the one with the best gain ratio. `weight` is that
 * of all the cases, and `classes` has it by class. */
Split splitter_choose(Splitter *splitter, const GArray *cases, double weight,
                      const double *classes);
