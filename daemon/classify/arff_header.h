/* The declarations of an ARFF file, up to @data. */
#pragma once

#include "daemon/classify/arff_scanner.h"

/* Numeric when it has neither values nor a date pattern. */
typedef struct {
    char *name;
    size_t line;
    GPtrArray *values;   /* their names, in order */
    GHashTable *indexes; /* from each of those names to its position */
    char *date_pattern;
} ArffAttribute;

/* The ArffAttributes: at least two, the last of them nominal. The caller frees `relation`, also
 * after a failure. */
GPtrArray *arff_header_read(ArffScanner *scanner, char **relation, GError **error);
