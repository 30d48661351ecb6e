/* Comparisons of models, as tables for a person. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "store/store.h"

/* Every table of the paper, and the verdict. `models` comes from report_models. */
void classify_print_comparison(const json_t *models, FILE *out);

/* The main figures and the verdict for each target that the database has models for. */
bool classify_print_stored(Store *store, FILE *out, GError **error);
