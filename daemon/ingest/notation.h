/* Reads the text of an nginx log_format or an Apache LogFormat. */
#pragma once

#include <glib.h>

#include "daemon/ingest/variable.h"

/* A variable and the literal text that follows it. */
typedef struct {
    char *name; /* as nginx would call it */
    Variable variable;
    GString *time_pattern; /* for strftime; nullptr unless the variable is a time that has one */
    GString *after;
} Piece;

/* An array of Pieces. Its first has no name, and holds the text before any variable. */
GPtrArray *notation_new();
Piece *notation_add(GPtrArray *pieces, const char *name);

/* `text` may be the whole directive, as it stands in the server's configuration. *has_escapes
 * tells whether the server writes quotes and odd bytes with backslashes. */
GPtrArray *notation_read(const char *text, bool *has_escapes);
