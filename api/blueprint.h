/* A served model as it is stored: its name, its settings and its sample. Fitting is deterministic,
 * so these give the very same model again, and no learner needs a file format. */
#pragma once

#include "daemon/classify/model.h"
#include "daemon/classify/targets.h"
#include "store/store.h"

/* For the folds of the comparison, and for every fit. */
constexpr int BLUEPRINT_SEED = 1;

typedef struct {
    const char *model;
    ClassifyOptions options;
    bool beats_chance;
    double roc_area;
    Dataset *data;
    uint32_t *parts; /* the jury_part of each example */
    char *text;      /* what the texts point into */
} Blueprint;

/* Text that differs between builds whose features for the target do. The caller frees it. */
char *blueprint_features(const Target *target);

GBytes *blueprint_pack(const Blueprint *blueprint);

/* The bytes must have been stored under the target's blueprint_features. Fails when damaged. */
Blueprint *blueprint_unpack(GBytes *bytes, const Target *target, GError **error);

/* Sets *blueprint to nullptr when none is stored with this build's features. */
bool blueprint_load(Store *store, const Target *target, Blueprint **blueprint, GError **error);

void blueprint_free(Blueprint *blueprint);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Blueprint, blueprint_free)
