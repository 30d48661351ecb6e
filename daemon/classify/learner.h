/* What every base learner offers. */
#pragma once

#include "daemon/classify/options.h"
#include "daemon/classify/training.h"

typedef struct {
    /* `training` is not empty. The model keeps no pointer into it or into its data set. */
    void *(*train)(const Training *training, const ClassifyOptions *options);
    /* Writes a probability for each class. Threads may share a model. */
    void (*predict)(const void *model, const double *values, double *probabilities);
    void (*free)(void *model);
} Learner;

extern const Learner TREE_LEARNER;
extern const Learner KNN_LEARNER;
extern const Learner NAIVE_BAYES_LEARNER;
extern const Learner BAYES_NET_LEARNER;
extern const Learner BOOST_LEARNER;
extern const Learner MAJORITY_LEARNER;

/* Scales scores, which are not all zero, so that they add up to 1. */
void probabilities_normalise(double *scores, size_t class_count);

/* The same for scores that are given as logarithms. */
void probabilities_from_logs(double *scores, size_t class_count);

/* The likeliest class; of equals, the first. */
size_t probabilities_best(const double *probabilities, size_t class_count);
