/* Every setting, resolved: --set first, then the config file, the database, the default.
 * Read-only once resolved, so threads may share it. */
#pragma once

#include "api/guard.h"
#include "daemon/classify/options.h"
#include "daemon/cluster/options.h"
#include "daemon/history/options.h"
#include "daemon/ingest/options.h"
#include "daemon/watch/options.h"
#include "daemon/webhook/options.h"

/* Logs that carry no host, and the host that they are given. */
typedef struct {
    char *name;
    char **paths; /* files and globs */
    char *format; /* nullptr for log.format */
    ParseOptions parse;
} Site;

typedef struct {
    char **log_paths; /* files and globs */
    ParseOptions parse;
    GPtrArray *sites; /* Site */
    HistoryOptions history;
    GPtrArray *watches; /* Watch */
    ClusterOptions cluster;
    ClassifyOptions classify;
    WebhookOptions webhook;
    int64_t schedule_every; /* seconds */
    char *api_listen;       /* ADDRESS:PORT */
    GuardOptions guard;

    GHashTable *values; /* every key, with the text that it resolved to */
} Settings;

/* The one spelling of a key: "history.window", "site NAME.paths". The caller frees it. */
char *settings_spell_key(const char *text);

/* Fails, naming the key, when it is unknown or `text` is no value for it. */
bool settings_check(const char *key, const char *text, GError **error);

/* Refuses a named section, such as "watch shop", that has no keys: it would do nothing. */
bool settings_check_empty(const char *title, GError **error);

/* Resolves each key from `asked`, else from `stored`, else to its default. Either may be nullptr.
 */
Settings *settings_resolve(GHashTable *asked, GHashTable *stored, GError **error);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* The keys that a database remembers, with their values. The caller unrefs the table. */
GHashTable *settings_to_remember(const Settings *settings);

/* The first of those keys that has another value in `stored`, or none there; else nullptr. */
const char *settings_first_change(const Settings *settings, GHashTable *stored);

/* How a file is parsed: as the first site whose paths cover it, else by the log.* keys. */
const ParseOptions *settings_parse_options(const Settings *settings, const char *path);
