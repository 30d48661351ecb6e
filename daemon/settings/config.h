/* Reads what the user asks for, into a table from "section.key" to text. Each key and value is
 * checked on the way in, so that an error can say where it stands. */
#pragma once

#include <glib.h>

GHashTable *config_new();

bool config_read_file(GHashTable *asked, const char *path, GError **error);

/* `assignment` is "section.key=value", and replaces any value from before. */
bool config_assign(GHashTable *asked, const char *assignment, GError **error);
