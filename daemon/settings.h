/* Every setting, resolved: --set first, then the config file, the database, the default.
 * Read-only once resolved, so threads may share it. */
#pragma once

#include "daemon/classify/options.h"
#include "daemon/cluster/options.h"
#include "daemon/history/options.h"
#include "daemon/ingest/options.h"

typedef struct {
    char **log_paths; /* files and globs */
    ParseOptions parse;
    HistoryOptions history;
    ClusterOptions cluster;
    ClassifyOptions classify;
    int64_t schedule_every; /* seconds */
    char *api_listen;       /* ADDRESS:PORT */

    GHashTable *values; /* every key, with the text that it resolved to */
} Settings;

/* Fails, naming the key, when it is unknown or `text` is no value for it. */
bool settings_check(const char *key, const char *text, GError **error);

/* Resolves each key from `asked`, else from `stored`, else to its default. Either may be NULL. */
Settings *settings_resolve(GHashTable *asked, GHashTable *stored, GError **error);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* The keys that a database remembers, with their values. The caller unrefs the table. */
GHashTable *settings_to_remember(const Settings *settings);

/* The first of those keys that has another value in `stored`, or none there; else NULL. */
const char *settings_first_change(const Settings *settings, GHashTable *stored);
