/* A served model as it is stored: its name, its settings and its sample. Fitting is deterministic,
 * so these give the very same model again, and no learner needs a file format. */
#pragma once

#include "daemon/classify/model.h"
#include "daemon/classify/targets.h"
#include "store/store.h"

/* For the folds of the comparison, and for every fit. */
#define RECIPE_SEED 1

typedef struct {
    const char *model;
    ClassifyOptions options;
    Dataset *data;
    char *text; /* what the texts point into */
} Recipe;

/* Text that differs between builds whose features for the target do. The caller frees it. */
char *recipe_features(const Target *target);

GBytes *recipe_pack(const char *model, const ClassifyOptions *options, const Dataset *data);

/* The bytes must have been stored under the target's recipe_features. Fails when damaged. */
Recipe *recipe_unpack(GBytes *bytes, const Target *target, GError **error);

/* Sets *recipe to NULL when none is stored with this build's features. */
bool recipe_load(Store *store, const Target *target, Recipe **recipe, GError **error);

void recipe_free(Recipe *recipe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recipe, recipe_free)
