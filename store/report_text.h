/* Reports that are stored as JSON text, for the files of store/ alone. */
#pragma once

#include <jansson.h>

#include "store/query.h"

/* The caller frees it. */
char *report_text_of(const json_t *report);

/* Finishes a query that gives one JSON array, or no row for an empty one. */
json_t *report_text_read(Query *query, GError **error);
