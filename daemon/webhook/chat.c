#include "daemon/webhook/chat.h"

#include "api/row.h"

/* Whether the character at `at` could mean something where it stands in `text`. */
typedef bool Acts(const char *text, const char *at);

static bool always([[maybe_unused]] const char *text, [[maybe_unused]] const char *at)
{
    return true;
}

static bool is_paired(const char *text, const char *at)
{
    return strchr(text, *at) != strrchr(text, *at);
}

static bool is_between(const char *text, const char *at, gboolean (*is_kind)(gunichar))
{
    return at > text && is_kind(g_utf8_get_char(g_utf8_prev_char(at))) &&
           is_kind(g_utf8_get_char(at + 1));
}

static bool is_paired_outside_word(const char *text, const char *at)
{
    return is_paired(text, at) && !is_between(text, at, g_unichar_isalnum);
}

/* As in a host name, a scheme or an emoji; not in 2.5 or 14:30, nor at the end of a clause. */
static bool joins_words(const char *text, const char *at)
{
    return at[1] && at[1] != ' ' && !is_between(text, at, g_unichar_isdigit);
}

static const struct {
    char character;
    const char *harmless;
    Acts *acts;
} look_alikes[] = {
    {'<', "\u2039", always},
    {'>', "\u203a", always},
    {'&', "\uff06", always},
    {'@', "\uff20", always},
    {'#', "\uff03", always},
    {'~', "\u223c", always},
    {'[', "\uff3b", always},
    {']', "\uff3d", always},
    {'`', "\u02cb", always},
    {'\\', "\u2216", always},
    {'*', "\u2217", is_paired},
    {'$', "\uff04", is_paired},
    {'_', "\uff3f", is_paired_outside_word},
    {'.', "\u2024", joins_words},
    {':', "\u2236", joins_words},
};

/* nullptr for a character that can stay. */
static const char *stand_in(const char *text, const char *at)
{
    gunichar character = g_utf8_get_char(at);
    if (!g_unichar_isgraph(character) || g_unichar_isspace(character))
        return " ";
    for (size_t i = 0; i < G_N_ELEMENTS(look_alikes); i++)
        if (*at == look_alikes[i].character && look_alikes[i].acts(text, at))
            return look_alikes[i].harmless;
    return nullptr;
}

char *chat_defuse(const char *text)
{
    GString *out = g_string_new(nullptr);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        const char *other = stand_in(text, at);
        if (other)
            g_string_append(out, other);
        else
            g_string_append_unichar(out, g_utf8_get_char(at));
    }
    return g_string_free(out, false);
}

static void defuse_member(json_t *message, const char *name)
{
    json_t *member = json_object_get(message, name);
    if (!json_is_string(member))
        return;
    g_autofree char *defused = chat_defuse(json_string_value(member));
    json_object_set_new(message, name, json_string(defused));
}

char *chat_message(json_t *row, const char *topic, const char *id)
{
    g_autoptr(json_t) message = json_copy(row);
    defuse_member(message, "title");
    defuse_member(message, "text");
    json_object_set_new(message, "topic", json_string(topic));
    json_object_set_new(message, "message_id", json_string(id));
    GString *body = g_string_new(nullptr);
    row_append_value(body, message, JSON_COMPACT);
    return g_string_free(body, false);
}
