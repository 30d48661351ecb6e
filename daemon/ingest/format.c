#include "daemon/ingest/format.h"

#include "daemon/ingest/notation.h"

#define AUTOMATIC "auto"
constexpr int TEXT_LIMIT = 8192;

#define COMMON "${:origin} [$time_local] \"$request\" $status $body_bytes_sent"
#define AGENT "\"$http_user_agent\""
#define BALANCER                                                                                   \
    "$time_iso8601 $balancer $remote_addr:${:number} $backend $received_in $answered_in $sent_in " \
    "$status $backend_status $request_length $bytes_sent \"$request\""

typedef struct {
    const char *name;
    const char *text;
    const char *name_with_host;
    Extras extras;
    bool is_amazons;
} BuiltIn;

/* A line has the first format that it fits. Traefik writes combined lines, and once left the quotes
 * off a missing referrer or agent. */
static const BuiltIn BUILT_INS[] = {
    {"combined", COMMON " \"$http_referer\" " AGENT, "vhost_combined", EXTRAS_FORWARDED, false},
    {"common", COMMON, "vhost_common", EXTRAS_UNQUOTED, false},
    {"combined", COMMON " - " AGENT " ${:number}", "vhost_combined", EXTRAS_ANY, false},
    {"combined", COMMON " - - ${:number} \"$router\"", "vhost_combined", EXTRAS_ANY, false},
    {"combined", COMMON " ${:site} \"$http_referer\" " AGENT, "vhost_combined", EXTRAS_FORWARDED,
     false},
    {"haproxy",
     "$remote_addr:${:number} [$time] $frontend $backend $timers $status $bytes_sent $state "
     "\"${:cut_request}\"",
     nullptr, EXTRAS_ANY, false},
    {"alb", "$type " BALANCER " " AGENT, nullptr, EXTRAS_ANY, true},
    {"elb", BALANCER " " AGENT, nullptr, EXTRAS_ANY, true},
    {"elb", BALANCER, nullptr, EXTRAS_NONE, true},
    {"ssl_request", "[$time_local] $remote_addr $protocol $cipher \"$request\" $body_bytes_sent",
     nullptr, EXTRAS_NONE, false},
};

void format_free(Format *format)
{
    if (!format)
        return;
    g_array_unref(format->steps);
    g_free(format->with_host);
    g_free(format);
}

static Format *format_new(Format format)
{
    return format.steps ? g_memdup2(&format, sizeof format) : nullptr;
}

static Format *compile_text(const char *name, const char *text, bool needs_status, GError **error)
{
    Format format = {.name = name};
    g_autoptr(GPtrArray) pieces = notation_read(text, &format.has_escapes);
    format.steps = program_compile(pieces, 0, needs_status, error);
    return format_new(format);
}

static void add_built_in(GPtrArray *formats, const BuiltIn *built_in)
{
    Format *format = compile_text(built_in->name, built_in->text, false, nullptr);
    format->extras = built_in->extras;
    format->is_utc = format->host_in_url = built_in->is_amazons;
    if (built_in->name_with_host)
        format->with_host = g_memdup2(&(Format){.name = built_in->name_with_host}, sizeof *format);
    if (formats->len) {
        const Format *before = formats->pdata[formats->len - 1];
        format->shared_steps = program_shared_steps(before->steps, format->steps);
        format->opening_steps = formats->len == 1
                                    ? format->shared_steps
                                    : MIN(format->shared_steps, before->opening_steps);
        while (g_array_index(format->steps, Step, format->telling_step).reason !=
                   REJECT_BAD_STATUS &&
               format->telling_step + 1 < format->steps->len)
            format->telling_step++;
    }
    g_ptr_array_add(formats, format);
}

static bool selects(const char *text, const BuiltIn *built_in)
{
    return g_ascii_strcasecmp(text, AUTOMATIC) == 0 ||
           g_ascii_strcasecmp(text, built_in->name) == 0 ||
           (built_in->name_with_host && g_ascii_strcasecmp(text, built_in->name_with_host) == 0);
}

bool format_check(const char *text, GError **error)
{
    g_autoptr(GString) names = g_string_new(AUTOMATIC);
    for (size_t i = 0; i < G_N_ELEMENTS(BUILT_INS); i++) {
        if (selects(text, &BUILT_INS[i]))
            return true;
        if (!strstr(names->str, BUILT_INS[i].name))
            g_string_append_printf(names, ", %s", BUILT_INS[i].name);
    }
    if (!strpbrk(text, "$%") || strlen(text) > TEXT_LIMIT) {
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                    "it must be %s, or an nginx log_format or Apache LogFormat of at most %d bytes",
                    names->str, TEXT_LIMIT);
        return false;
    }
    g_autoptr(Format) format = compile_text("custom", text, true, error);
    return format;
}

GPtrArray *format_compile(const char *text)
{
    GPtrArray *formats = g_ptr_array_new_with_free_func((GDestroyNotify)format_free);
    for (size_t i = 0; i < G_N_ELEMENTS(BUILT_INS); i++)
        if (selects(text, &BUILT_INS[i]))
            add_built_in(formats, &BUILT_INS[i]);
    if (formats->len == 0)
        g_ptr_array_add(formats, compile_text("custom", text, true, nullptr));
    return formats;
}

Format *format_from_columns(char *const *columns, char separator, GError **error)
{
    g_autoptr(GPtrArray) pieces = notation_new();
    for (; *columns; columns++)
        g_string_append_len(notation_add(pieces, *columns)->after, &separator,
                            columns[1] != nullptr);
    return format_new((Format){.name = separator == ' ' ? "w3c" : "cloudfront",
                               .steps = program_compile(pieces, separator, true, error),
                               .extras = EXTRAS_NONE,
                               .separator = separator,
                               .is_utc = true});
}
