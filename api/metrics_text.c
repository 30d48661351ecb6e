#include "api/metrics_text.h"

#include <math.h>

#define PREFIX "cleopatra_"

void metrics_declare(GString *text, const char *name, const char *type, const char *help)
{
    g_string_append_printf(text, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", name, help,
                           name, type);
}

MetricFamily metrics_begin(GString *text, const char *name, const char *help)
{
    metrics_declare(text, name, g_str_has_suffix(name, "_total") ? "counter" : "gauge", help);
    return (MetricFamily){text, name};
}

/* JSON's escapes would not do: the format knows these three alone. */
static void append_label(GString *text, const char *name, const char *value)
{
    g_autofree char *valid = g_utf8_make_valid(value, -1);
    g_string_append_printf(text, "%s=\"", name);
    for (const char *at = valid; *at; at++) {
        if (*at == '\\' || *at == '"')
            g_string_append_c(text, '\\');
        if (*at == '\n')
            g_string_append(text, "\\n");
        else if (g_ascii_iscntrl(*at))
            g_string_append_printf(text, "\\\\x%02x", *at); /* `get` prints to a terminal */
        else
            g_string_append_c(text, *at);
    }
    g_string_append_c(text, '"');
}

void metrics_add(MetricFamily family, double value, ...)
{
    if (isnan(value))
        return;
    g_string_append_printf(family.text, PREFIX "%s", family.name);
    va_list labels;
    va_start(labels, value);
    size_t count = 0;
    for (const char *name; (name = va_arg(labels, const char *)); count++) {
        g_string_append_c(family.text, count ? ',' : '{');
        append_label(family.text, name, va_arg(labels, const char *));
    }
    va_end(labels);
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(family.text, "%s %s\n", count ? "}" : "",
                           g_ascii_formatd(number, sizeof number, "%.15g", value));
}

void metrics_single(GString *text, const char *name, const char *help, double value)
{
    metrics_add(metrics_begin(text, name, help), value, nullptr);
}
