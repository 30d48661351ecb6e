/* The settings that a database remembers, as a table from key to text. */
#pragma once

#include "store/store.h"

/* The caller unrefs the table. */
GHashTable *store_load_settings(Store *store, GError **error);

/* Replaces them all, within store_write. */
bool store_save_settings(Store *store, GHashTable *settings, GError **error);
