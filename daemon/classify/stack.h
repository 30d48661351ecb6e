/* Stacking (Wolpert, 1992): a regression learns how far to trust each base learner, from what they
 * say of examples that they were not trained on. */
#pragma once

#include "daemon/classify/panel.h"

/* One block, which the caller frees with g_free. */
typedef struct Stack Stack;

/* Learns from the examples outside `fold`, or from all when `folds` is nullptr. nullptr when
 * stopped. */
Stack *stack_train(const Dataset *data, const uint8_t *folds, size_t fold,
                   const ClassifyOptions *options, uint64_t seed, const atomic_bool *stop);

/* Turns a panel's opinions into one probability for each class. */
void stack_predict(const Stack *stack, const double *opinions, double *probabilities);
