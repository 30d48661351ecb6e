/* How well the ensemble's models did on each target, as the rows that docs/models.md describes. */
#pragma once

#include <jansson.h>

#include "store/store.h"

typedef struct {
    char *features; /* names those that the blueprint has values for */
    json_t *summary;
    json_t *models;
    GBytes *blueprint; /* what refits the served model; nullptr when there is none */
} ModelReport;

/* Replaces a target's report, within store_write. `basis` names what it was made from. */
bool store_save_models(Store *store, const char *target, const char *basis,
                       const ModelReport *report, GError **error);

/* Counts the targets whose report was made from `basis`. */
bool store_count_model_targets(Store *store, const char *basis, size_t *count, GError **error);

/* Each gives nullptr unless the target has a blueprint with these features. The caller frees both.
 */
bool store_load_blueprint(Store *store, const char *target, const char *features,
                          GBytes **blueprint, GError **error);
bool store_load_blueprint_digest(Store *store, const char *target, const char *features,
                                 char **digest, GError **error);

/* A new array with the summary of each target, by name. Empty before the first training. */
json_t *store_load_model_targets(Store *store, GError **error);

/* A new array with a row per model. Empty when nothing is stored for `target`. */
json_t *store_load_models(Store *store, const char *target, GError **error);
