#include "daemon/ingest/format.h"

#include "daemon/ingest/scan.h"

#define AUTOMATIC "auto"

typedef struct {
    const char *name;
    const char *text;
    bool quoted_extras;
} BuiltIn;

/* Quotes after the size are what tells combined from common, even in a line that is cut short. */
static const BuiltIn BUILT_INS[] = {
    {"combined",
     "$remote_addr $identity [$time_local] \"$request\" $status $body_bytes_sent "
     "\"$http_referer\" \"$http_user_agent\"",
     true},
    {"common", "$remote_addr $identity [$time_local] \"$request\" $status $body_bytes_sent", false},
};

typedef struct {
    const char *name;
    Field field;
    RejectReason reason;
    bool quoted;
} Variable;

/* $identity is not nginx's: it stands for the identd answer and the user name together. */
static const Variable VARIABLES[] = {
    {"$remote_addr", FIELD_CLIENT, REJECT_UNKNOWN_FORMAT, false},
    {"$identity", FIELD_IDENTITY, REJECT_UNKNOWN_FORMAT, false},
    {"$time_local", FIELD_TIME, REJECT_BAD_TIME, false},
    {"$request", FIELD_REQUEST, REJECT_BAD_REQUEST, true},
    {"$status", FIELD_STATUS, REJECT_BAD_STATUS, false},
    {"$body_bytes_sent", FIELD_BYTES, REJECT_BAD_BYTES, false},
    {"$http_referer", FIELD_REFERRER, REJECT_BAD_REFERRER, true},
    {"$http_user_agent", FIELD_AGENT, REJECT_BAD_AGENT, true},
};

static const Variable *take_variable(const char **text)
{
    size_t length = 1 + strspn(*text + 1, "abcdefghijklmnopqrstuvwxyz_");
    for (size_t i = 0; i < G_N_ELEMENTS(VARIABLES); i++) {
        if (strlen(VARIABLES[i].name) == length && g_str_has_prefix(*text, VARIABLES[i].name)) {
            *text += length + VARIABLES[i].quoted;
            return &VARIABLES[i];
        }
    }
    g_assert_not_reached();
}

static Literal take_literal(const char **text)
{
    char bytes[sizeof(uint64_t)] = {0}, mask[sizeof(uint64_t)] = {0};
    size_t length = strcspn(*text, "$");
    g_assert(length <= sizeof bytes);
    memcpy(bytes, *text, length);
    memset(mask, 0xff, length);
    *text += length;
    return (Literal){scan_word(bytes), scan_word(mask), length};
}

static Format compile(const BuiltIn *built_in)
{
    g_autoptr(GArray) steps = g_array_new(false, false, sizeof(Step));
    for (const char *text = built_in->text; *text;) {
        const Variable *variable = take_variable(&text);
        Step step = {variable->field, variable->reason, take_literal(&text)};
        g_array_append_val(steps, step);
    }
    Format format = {.name = built_in->name, .quoted_extras = built_in->quoted_extras};
    format.steps = g_array_steal(steps, &format.step_count);
    return format;
}

static void clear_format(void *format)
{
    g_free(((Format *)format)->steps);
}

static bool selects(const char *text, const BuiltIn *built_in)
{
    return g_ascii_strcasecmp(text, AUTOMATIC) == 0 ||
           g_ascii_strcasecmp(text, built_in->name) == 0;
}

bool format_check(const char *text, GError **error)
{
    g_autoptr(GString) names = g_string_new(AUTOMATIC);
    for (size_t i = 0; i < G_N_ELEMENTS(BUILT_INS); i++) {
        if (selects(text, &BUILT_INS[i]))
            return true;
        g_string_append(names, i + 1 < G_N_ELEMENTS(BUILT_INS) ? ", " : " or ");
        g_string_append(names, BUILT_INS[i].name);
    }
    g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "it must be %s", names->str);
    return false;
}

GArray *format_compile(const char *text)
{
    GArray *formats = g_array_new(false, false, sizeof(Format));
    g_array_set_clear_func(formats, clear_format);
    for (size_t i = 0; i < G_N_ELEMENTS(BUILT_INS); i++) {
        if (selects(text, &BUILT_INS[i])) {
            Format format = compile(&BUILT_INS[i]);
            g_array_append_val(formats, format);
        }
    }
    return formats;
}
