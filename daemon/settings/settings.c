#include "daemon/settings/settings.h"

#include <string.h>

#include "daemon/history/pages.h"
#include "daemon/ingest/listing.h"
#include "daemon/settings/setting_table.h"

/* log.paths and log.format describe the files at hand, and not the history. */
static bool is_remembered(const Setting *setting)
{
    static const char *const prefixes[] = {"history.",     "pages.",         "bots.",
                                           "log.timezone", "log.keep_query", "log.trusted_proxies"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(setting->key, prefixes[i]))
            return true;
    return false;
}

static void *field_at(void *fields, size_t offset)
{
    return (char *)fields + offset;
}

static void clear_fields(void *fields, const Setting *table)
{
    for (const Setting *setting = table; setting->key; setting++) {
        void **field = field_at(fields, setting->offset);
        if (setting->type->free && *field)
            setting->type->free(*field);
    }
}

/* An empty text is no value, where the setting can do without one. */
static bool read_field(void *fields, const Setting *setting, const char *key, const char *text,
                       GError **error)
{
    if ((!*text && !setting->fallback) ||
        setting->type->read(text, setting->limits, field_at(fields, setting->offset), error))
        return true;
    g_prefix_error(error, "%s: ", key);
    return false;
}

/* The kind of section of a key such as "site NAME.paths", or nullptr. */
static const NamedSection *named_section_of(const char *key)
{
    size_t length = strcspn(key, " .");
    for (const NamedSection *section = NAMED_SECTIONS; section->word; section++)
        if (strlen(section->word) == length && g_ascii_strncasecmp(key, section->word, length) == 0)
            return section;
    return nullptr;
}

char *settings_spell_key(const char *text)
{
    g_autofree char *key = g_strstrip(g_strdup(text));
    const NamedSection *section = named_section_of(key);
    char *last_dot = strrchr(key, '.');
    if (!section || !last_dot || last_dot == key + strlen(section->word))
        return g_ascii_strdown(key, -1);
    *last_dot = '\0';
    char *name = g_strstrip(g_strdelimit(key + strlen(section->word) + 1, "\"", ' '));
    g_autofree char *own = g_ascii_strdown(last_dot + 1, -1);
    return g_strdup_printf("%s %s.%s", section->word, name, own);
}

/* Names the keys of the same section, or else the sections. */
static bool refuse_key(const char *key, const Setting *table, size_t prefix_length, GError **error)
{
    g_autoptr(GString) names = g_string_new(nullptr);
    for (const Setting *setting = table; setting->key; setting++)
        if (strncmp(setting->key, key, prefix_length) == 0)
            g_string_append_printf(names, ", %s", setting->key + prefix_length);
    bool known_section = names->len > 0;
    for (const Setting *setting = table; setting->key && !known_section; setting++) {
        size_t length = strcspn(setting->key, ".");
        if (setting == table || strncmp(setting->key, setting[-1].key, length + 1) != 0)
            g_string_append_printf(names, ", %.*s", (int)length, setting->key);
    }
    for (const NamedSection *section = NAMED_SECTIONS; section->word && !known_section; section++)
        g_string_append_printf(names, ", %s NAME", section->word);
    g_set_error(error, SETTINGS_ERROR, 0, "there is no setting %s; %s%s", key,
                known_section ? "that section has" : "the sections are", names->str + 1);
    return false;
}

bool settings_check(const char *key, const char *text, GError **error)
{
    const NamedSection *section =
        strchr(key, ' ') && strchr(key, '.') ? named_section_of(key) : nullptr;
    const Setting *table = section ? section->settings : SETTINGS;
    const char *own = section ? strrchr(key, '.') + 1 : key;
    for (const Setting *setting = table; setting->key; setting++) {
        if (strcmp(setting->key, own) == 0) {
            g_autofree void *scratch = g_malloc0(section ? section->size : sizeof(Settings));
            bool ok = read_field(scratch, setting, key, text, error);
            clear_fields(scratch, table);
            return ok;
        }
    }
    return refuse_key(key, table, section ? 0 : strcspn(key, ".") + 1, error);
}

bool settings_check_empty(const char *title, GError **error)
{
    const NamedSection *section = named_section_of(title);
    if (!section)
        return true;
    g_set_error(error, SETTINGS_ERROR, 0, "[%s] has no keys; give it %s, or remove it", title,
                section->settings->key);
    return false;
}

static char *choose_text(const Setting *setting, const char *key, GHashTable *asked,
                         GHashTable *stored)
{
    const char *text = asked ? g_hash_table_lookup(asked, key) : nullptr;
    if (!text && stored)
        text = g_hash_table_lookup(stored, key);
    if (!text)
        text = setting->fallback ? setting->fallback : "";
    return !*text && strcmp(key, "history.timezone") == 0 ? calendar_local_zone() : g_strdup(text);
}

static bool resolve_fields(Settings *settings, void *fields, const Setting *table,
                           const char *prefix, GHashTable *asked, GHashTable *stored,
                           GError **error)
{
    for (const Setting *setting = table; setting->key; setting++) {
        char *key = g_strconcat(prefix, setting->key, nullptr);
        char *text = choose_text(setting, key, asked, stored);
        g_hash_table_replace(settings->values, key, text);
        if (!read_field(fields, setting, key, text, error))
            return false;
    }
    return true;
}

/* Makes a struct for each name that a key of this kind of section has, in order of name. */
static bool resolve_named(Settings *settings, const NamedSection *section, GHashTable *asked,
                          GError **error)
{
    GPtrArray *all = *(GPtrArray **)field_at(settings, section->offset) = g_ptr_array_new();
    g_autoptr(GList) keys =
        asked ? g_list_sort(g_hash_table_get_keys(asked), (GCompareFunc)strcmp) : nullptr;
    for (const GList *item = keys; item; item = item->next) {
        const char *key = item->data;
        if (named_section_of(key) != section || g_hash_table_contains(settings->values, key))
            continue;
        const char *name = key + strlen(section->word) + 1, *dot = strrchr(key, '.');
        char **fields = g_malloc0(section->size);
        g_ptr_array_add(all, fields);
        *fields = g_strndup(name, (size_t)(dot - name));
        g_autofree char *prefix = g_strndup(key, (size_t)(dot + 1 - key));
        if (!resolve_fields(settings, fields, section->settings, prefix, asked, nullptr, error))
            return false;
    }
    return true;
}

static char *fingerprint_of(const Settings *settings, const ParseOptions *options)
{
    static const char *const keys[] = {"log.timezone", "log.trusted_proxies", "log.keep_query"};
    GString *text = g_string_new(nullptr);
    g_string_printf(text, "log.format=%s\nsite=%s", options->format,
                    options->host ? options->host : "");
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        g_string_append_printf(text, "\n%s=%s", keys[i],
                               (char *)g_hash_table_lookup(settings->values, keys[i]));
    return g_string_free(text, false);
}

/* Fills in what follows from other settings. */
static void derive(Settings *settings)
{
    settings->classify.page_matches = page_matches;
    settings->parse.server_calendar = settings->history.calendar;
    settings->parse.fingerprint = fingerprint_of(settings, &settings->parse);
    for (guint i = 0; settings->sites && i < settings->sites->len; i++) {
        Site *site = settings->sites->pdata[i];
        for (char *letter = site->name; *letter; letter++)
            *letter = g_ascii_tolower(*letter);
        site->parse = settings->parse;
        site->parse.host = site->name;
        site->parse.format = site->format ? site->format : settings->parse.format;
        site->parse.fingerprint = fingerprint_of(settings, &site->parse);
    }
}

Settings *settings_resolve(GHashTable *asked, GHashTable *stored, GError **error)
{
    g_autoptr(Settings) settings = g_new0(Settings, 1);
    settings->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!resolve_fields(settings, settings, SETTINGS, "", asked, stored, error))
        return nullptr;
    for (const NamedSection *section = NAMED_SECTIONS; section->word; section++)
        if (!resolve_named(settings, section, asked, error))
            return nullptr;
    derive(settings);
    return g_steal_pointer(&settings);
}

static void free_named(GPtrArray *all, const NamedSection *section)
{
    for (guint i = 0; all && i < all->len; i++) {
        char **fields = all->pdata[i];
        clear_fields(fields, section->settings);
        g_free(*fields);
        g_free(fields);
    }
    g_clear_pointer(&all, g_ptr_array_unref);
}

void settings_free(Settings *settings)
{
    if (!settings)
        return;
    for (guint i = 0; settings->sites && i < settings->sites->len; i++)
        g_free(((Site *)settings->sites->pdata[i])->parse.fingerprint);
    for (const NamedSection *section = NAMED_SECTIONS; section->word; section++)
        free_named(*(GPtrArray **)field_at(settings, section->offset), section);
    clear_fields(settings, SETTINGS);
    g_free(settings->parse.fingerprint);
    g_hash_table_unref(settings->values);
    g_free(settings);
}

GHashTable *settings_to_remember(const Settings *settings)
{
    GHashTable *remembered = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, g_free);
    for (const Setting *setting = SETTINGS; setting->key; setting++)
        if (is_remembered(setting))
            g_hash_table_insert(remembered, (char *)setting->key,
                                g_strdup(g_hash_table_lookup(settings->values, setting->key)));
    return remembered;
}

const char *settings_first_change(const Settings *settings, GHashTable *stored)
{
    for (const Setting *setting = SETTINGS; setting->key; setting++)
        if (is_remembered(setting) && g_strcmp0(g_hash_table_lookup(settings->values, setting->key),
                                                g_hash_table_lookup(stored, setting->key)) != 0)
            return setting->key;
    return nullptr;
}

const ParseOptions *settings_parse_options(const Settings *settings, const char *path)
{
    for (guint i = 0; i < settings->sites->len; i++) {
        const Site *site = settings->sites->pdata[i];
        if (listing_covers(site->paths, path))
            return &site->parse;
    }
    return &settings->parse;
}
