/* Copies of the database. */
#pragma once

#include "store/store.h"

/* Writes the database as it is at one moment to the new file `path`, which its owner alone can
 * read. The file appears whole and on disk, or not at all, and replaces nothing. */
bool store_backup(Store *reader, const char *path, GError **error);
