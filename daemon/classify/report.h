/* A comparison as the JSON rows that docs/models.md describes. */
#pragma once

#include <jansson.h>

#include "daemon/classify/ensemble.h"

/* A new array with a row per model. `classes` ends with nullptr. */
json_t *report_models(const Comparison *comparison, const char *const *classes);

/* A new object that tells how the served model did. */
json_t *report_summary(const Comparison *comparison);
