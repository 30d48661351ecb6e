/* The models that are compared and served: a base learner alone, or several combined. */
#pragma once

#include "daemon/classify/dataset.h"
#include "daemon/classify/options.h"

typedef struct Model Model;

/* Fits the model called `name` to all examples, of which there is at least one. The result keeps
 * no pointer into the arguments, and the same arguments give the same model. nullptr when there is
 * no such name, or when `stop`, which may be nullptr, was set meanwhile. */
Model *model_fit(const char *name, const Dataset *data, const ClassifyOptions *options,
                 uint64_t seed, const atomic_bool *stop);

/* Writes a probability for each class. Threads may share a model. */
void model_predict(const Model *model, const double *values, double *probabilities);

void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)
