#include "daemon/settings/config.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "daemon/ingest/input.h"
#include "daemon/settings/setting_types.h"
#include "daemon/settings/settings.h"

/* What INI files hold and GKeyFile does not take: a BOM, comments that start with a semicolon,
 * and a comment after a value. */
#define NOT_FOR_GKEYFILE "\\A\\xEF\\xBB\\xBF(?:[ \\t]*;.*)?|^[ \\t]*;.*|[ \\t]+#(?:[ \\t].*)?$"

/* A value goes on after a backslash, as in Apache's files, or with a quote, as in nginx's. */
#define CONTINUATION "\\\\\\n+|\\n(?=\\s*['\"])"

#define URL_AFTER_SCHEME "(?<=://)[^\\s\"]+"

GHashTable *config_new()
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* A value may stand in one pair of quotes. */
static char *unquote(const char *value)
{
    char *text = g_strstrip(g_strdup(value));
    size_t length = strlen(text);
    if (length >= 2 && (*text == '"' || *text == '\'') &&
        strchr(text + 1, *text) == text + length - 1) {
        memmove(text, text + 1, length - 2);
        text[length - 2] = '\0';
    }
    return text;
}

static bool put(GHashTable *asked, const char *name, const char *value, bool replace,
                GError **error)
{
    g_autofree char *key = settings_spell_key(name);
    g_autofree char *text = unquote(value);
    if (!replace && g_hash_table_contains(asked, key)) {
        g_set_error(error, SETTINGS_ERROR, 0, "%s is set twice; put a list's items on one line",
                    key);
        return false;
    }
    if (!settings_check(key, text, error))
        return false;
    g_hash_table_insert(asked, g_steal_pointer(&key), g_steal_pointer(&text));
    return true;
}

static bool read_section(GHashTable *asked, GKeyFile *file, const char *section, GError **error)
{
    g_auto(GStrv) keys = g_key_file_get_keys(file, section, nullptr, nullptr);
    g_autofree char *prefix = g_strstrip(g_strdup(section));
    if (!*keys)
        return settings_check_empty(prefix, error);
    for (char **key = keys; *key; key++) {
        g_autofree char *name = g_strconcat(prefix, ".", *key, nullptr);
        g_autofree char *value = g_key_file_get_value(file, section, *key, nullptr);
        if (!put(asked, name, value, false, error))
            return false;
    }
    return true;
}

static char *remove_matches(const char *pattern, const char *text, GError **error)
{
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_NEWLINE_LF, 0, nullptr);
    return g_regex_replace_literal(regex, text, -1, 0, "", 0, error);
}

static bool read_ini(GHashTable *asked, const char *content, size_t size, GError **error)
{
    if (memchr(content, '\0', size)) {
        g_set_error(error, SETTINGS_ERROR, 0, "this is not plain text; save it as UTF-8");
        return false;
    }
    g_autoptr(GString) plain = g_string_new_len(content, (gssize)size);
    g_string_replace(plain, "\r", "\n", 0);
    g_string_replace(plain, "\u00a0", " ", 0); /* as pasted from a web page */
    g_autofree char *bare = remove_matches(NOT_FOR_GKEYFILE, plain->str, error);
    g_autofree char *text = bare ? remove_matches(CONTINUATION, bare, error) : nullptr;
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!text)
        return false;
    g_autoptr(GError) cause = nullptr;
    if (!g_key_file_load_from_data(file, text, strlen(text), G_KEY_FILE_NONE, &cause)) {
        g_set_error(error, SETTINGS_ERROR, 0, "%s; write [section] and then lines of key = value",
                    cause->message);
        return false;
    }
    g_auto(GStrv) sections = g_key_file_get_groups(file, nullptr);
    for (char **section = sections; *section; section++)
        if (!read_section(asked, file, *section, error))
            return false;
    return true;
}

/* A mistyped line is quoted in its error, and may hold the secret of alert.webhook. */
static bool hide_urls(GError **error)
{
    if (error) {
        g_autofree char *message = (*error)->message;
        (*error)->message = remove_matches(URL_AFTER_SCHEME, message, nullptr);
    }
    return false;
}

bool config_read_file(GHashTable *asked, const char *path, GError **error)
{
    g_autofree char *content = nullptr;
    size_t size;
    if (access(path, R_OK) != 0) {
        g_set_error(error, SETTINGS_ERROR, 0, "%s cannot be opened: %s", path,
                    input_explain(errno));
        return false;
    }
    if (!g_file_get_contents(path, &content, &size, error))
        return false;
    if (read_ini(asked, content, size, error))
        return true;
    g_prefix_error(error, "%s: ", path);
    return hide_urls(error);
}

bool config_assign(GHashTable *asked, const char *assignment, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    if (g_strv_length(parts) == 2)
        return put(asked, parts[0], parts[1], true, error) || hide_urls(error);
    g_set_error(error, SETTINGS_ERROR, 0, "\"%s\" is not of the form section.key=value",
                assignment);
    return hide_urls(error);
}
