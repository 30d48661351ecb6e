#include "daemon/settings.h"

#include <string.h>

#include "daemon/history/pages.h"
#include "daemon/setting_types.h"

#define DEFAULT_ASSETS                                                                             \
    "css, js, mjs, map, gif, jpg, jpeg, png, webp, avif, svg, ico, bmp, xbm, woff, woff2, ttf, "   \
    "otf, eot, webmanifest"

#define DEFAULT_IGNORE                                                                             \
    "/robots.txt, /.well-known/*, "                                                                \
    "*/feed, */feed/, */feed/atom*, */feed/rss*, */rss, */rss/, *.rss, *.atom, */feed.xml, "       \
    "*/feed.json, */rss.xml, */atom.xml, */index.xml, "                                            \
    "*sitemap*.xml, *sitemap*.xml.gz, /sitemap.txt, "                                              \
    "/health, /healthz, /healthcheck, /health-check, /_health, /livez, /readyz, /ping, "           \
    "/server-status, /nginx_status, "                                                              \
    "*/wp-login.php, */wp-admin, */wp-admin/*, */wp-cron.php, */xmlrpc.php, */wp-json, "           \
    "*/wp-json/*, */wlwmanifest.xml"

typedef struct {
    const char *key;
    const SettingType *type;
    size_t offset;        /* of its field in Settings */
    const char *fallback; /* NULL leaves a number at 0, for the module to choose */
    const SettingLimits *limits;
} Setting;

#define FIELD(member) offsetof(Settings, member)

static const char *const vote_rules[] = {[VOTE_MEAN] = "mean", [VOTE_MAJORITY] = "majority", NULL};

static const Setting table[] = {
    {"log.paths", &setting_files, FIELD(log_paths), "", NULL},
    {"log.format", &setting_format, FIELD(parse.format), "auto", NULL},

    {"history.timezone", &setting_zone, FIELD(history.calendar), NULL, NULL},
    {"history.session_gap", &setting_duration, FIELD(history.session_gap), "30m",
     &(SettingLimits){.most = 86400}},
    {"history.window", &setting_integer, FIELD(history.window), "180",
     &(SettingLimits){1, 3660, NULL}},
    {"history.min_sessions", &setting_integer, FIELD(history.min_sessions), "20",
     &(SettingLimits){1, 1e9, NULL}},
    {"history.max_depth", &setting_integer, FIELD(history.max_depth), "8",
     &(SettingLimits){1, 64, NULL}},
    {"history.max_paths", &setting_integer, FIELD(history.max_paths), "50000",
     &(SettingLimits){1, 1e6, NULL}},

    {"pages.assets", &setting_extensions, FIELD(history.assets), DEFAULT_ASSETS, NULL},
    {"pages.ignore", &setting_globs, FIELD(history.ignore), DEFAULT_IGNORE, NULL},
    {"pages.include", &setting_requests, FIELD(history.include), "", NULL},
    {"pages.rewrite", &setting_rewrites, FIELD(history.rewrites), "", NULL},

    {"bots.agents", &setting_phrases, FIELD(history.bot_agents), "", NULL},
    {"bots.networks", &setting_networks, FIELD(history.bot_networks), "", NULL},

    {"cluster.method", &setting_choice, FIELD(cluster.method), "trend",
     &(SettingLimits){.choices = cluster_method_names}},
    {"cluster.epsilon", &setting_real, FIELD(cluster.epsilon), NULL,
     &(SettingLimits){1e-6, 1000, NULL}},
    {"cluster.smoothing", &setting_integer, FIELD(cluster.smoothing), NULL,
     &(SettingLimits){1, 3660, NULL}},
    {"cluster.min_points", &setting_integer, FIELD(cluster.min_points), "3",
     &(SettingLimits){1, 10000, NULL}},
    {"cluster.period", &setting_choice, FIELD(cluster.period), "day",
     &(SettingLimits){.choices = cluster_period_names}},
    {"cluster.beta", &setting_real, FIELD(cluster.beta), "0.8", &(SettingLimits){0, 1, NULL}},

    {"classify.neighbors", &setting_integer, FIELD(classify.neighbors), "15",
     &(SettingLimits){1, 1000, NULL}},
    {"classify.parents", &setting_integer, FIELD(classify.parents), "1",
     &(SettingLimits){1, 8, NULL}},
    {"classify.vote", &setting_choice, FIELD(classify.vote), "mean",
     &(SettingLimits){.choices = vote_rules}},
    {"classify.max_sessions", &setting_integer, FIELD(classify.max_sessions), "50000",
     &(SettingLimits){1, 1e7, NULL}},
    {"classify.goal", &setting_globs, FIELD(classify.goal), "", NULL},

    {"schedule.every", &setting_duration, FIELD(schedule_every), "1h",
     &(SettingLimits){1, 366 * 86400, NULL}},
    {"api.listen", &setting_text, FIELD(api_listen), "127.0.0.1:8470", NULL},
};

static bool is_remembered(const Setting *setting)
{
    return g_str_has_prefix(setting->key, "history.") || g_str_has_prefix(setting->key, "pages.") ||
           g_str_has_prefix(setting->key, "bots.");
}

static void *field_of(Settings *settings, const Setting *setting)
{
    return (char *)settings + setting->offset;
}

static void clear_field(Settings *settings, const Setting *setting)
{
    void **field = field_of(settings, setting);
    if (setting->type->free && *field)
        setting->type->free(*field);
}

static bool read_field(Settings *settings, const Setting *setting, const char *text, GError **error)
{
    if (setting->type->read(text, setting->limits, field_of(settings, setting), error))
        return true;
    g_prefix_error(error, "%s: ", setting->key);
    return false;
}

/* Names the keys of the same section, or else the sections. */
static void refuse_key(const char *key, GError **error)
{
    size_t section_length = strcspn(key, ".") + 1;
    g_autoptr(GString) siblings = g_string_new(NULL);
    g_autoptr(GString) sections = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        size_t length = strcspn(table[i].key, ".");
        if (strncmp(table[i].key, key, section_length) == 0)
            g_string_append_printf(siblings, ", %s", table[i].key + section_length);
        if (i == 0 || strncmp(table[i].key, table[i - 1].key, length + 1) != 0)
            g_string_append_printf(sections, ", %.*s", (int)length, table[i].key);
    }
    g_set_error(error, SETTINGS_ERROR, 0, "there is no setting %s; %s%s", key,
                siblings->len ? "that section has" : "the sections are",
                (siblings->len ? siblings : sections)->str + 1);
}

bool settings_check(const char *key, const char *text, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        if (strcmp(table[i].key, key) != 0)
            continue;
        Settings scratch = {0};
        bool ok = (!*text && !table[i].fallback) || read_field(&scratch, &table[i], text, error);
        clear_field(&scratch, &table[i]);
        return ok;
    }
    refuse_key(key, error);
    return false;
}

/* NULL when the setting has no value and needs none. */
static char *choose_text(const Setting *setting, GHashTable *asked, GHashTable *stored)
{
    const char *text = asked ? g_hash_table_lookup(asked, setting->key) : NULL;
    if (!text && stored)
        text = g_hash_table_lookup(stored, setting->key);
    if (setting->fallback)
        return g_strdup(text ? text : setting->fallback);
    if (text && *text)
        return g_strdup(text);
    return setting->offset == FIELD(history.calendar) ? calendar_local_zone() : NULL;
}

Settings *settings_resolve(GHashTable *asked, GHashTable *stored, GError **error)
{
    g_autoptr(Settings) settings = g_new0(Settings, 1);
    settings->values = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        char *text = choose_text(&table[i], asked, stored);
        g_hash_table_insert(settings->values, (char *)table[i].key, text ? text : g_strdup(""));
        if (text && !read_field(settings, &table[i], text, error))
            return NULL;
    }
    settings->classify.page_matches = page_matches;
    settings->parse.fingerprint = g_strconcat("log.format=", settings->parse.format, NULL);
    return g_steal_pointer(&settings);
}

void settings_free(Settings *settings)
{
    if (!settings)
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        clear_field(settings, &table[i]);
    g_free(settings->parse.fingerprint);
    g_hash_table_unref(settings->values);
    g_free(settings);
}

GHashTable *settings_to_remember(const Settings *settings)
{
    GHashTable *remembered = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        if (is_remembered(&table[i]))
            g_hash_table_insert(remembered, (char *)table[i].key,
                                g_strdup(g_hash_table_lookup(settings->values, table[i].key)));
    return remembered;
}

const char *settings_first_change(const Settings *settings, GHashTable *stored)
{
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++)
        if (is_remembered(&table[i]) &&
            g_strcmp0(g_hash_table_lookup(settings->values, table[i].key),
                      g_hash_table_lookup(stored, table[i].key)) != 0)
            return table[i].key;
    return NULL;
}
