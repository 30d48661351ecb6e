#include "daemon/ingest/w3c.h"

#include <time.h>

#include "daemon/ingest/batch.h"
#include "daemon/ingest/outline.h"

/* For lines that have lost their header, as after `tail` or `grep`. */
static const struct {
    const char *fields;
    char separator;
    bool may_be_longer;
} stock_layouts[] = {
    {"date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip cs(User-Agent) "
     "cs(Referer) sc-status sc-substatus sc-win32-status time-taken",
     ' ', false},
    {"date time s-ip cs-method cs-uri-stem cs-uri-query s-port cs-username c-ip cs(User-Agent) "
     "sc-status sc-substatus sc-win32-status time-taken",
     ' ', false},
    {"date time x-edge-location sc-bytes c-ip cs-method cs(Host) cs-uri-stem sc-status "
     "cs(Referer) cs(User-Agent) cs-uri-query cs(Cookie) x-edge-result-type x-edge-request-id "
     "x-host-header cs-protocol cs-bytes time-taken x-forwarded-for",
     '\t', true},
};

struct W3cParser {
    LineParser *lines;
    GString *fields;
    GString *date; /* of `#Date`, as 2026-01-31 */
    bool lacks_date_column;
    Format *spaced, *tabbed; /* nullptr when the columns cannot make a hit */
    Format *stock[G_N_ELEMENTS(stock_layouts)];
    GString *dated_line;
};

static Format *compile_layout(const char *fields, char separator)
{
    g_auto(GStrv) columns = g_strsplit(fields, " ", -1);
    return format_from_columns(columns, separator, nullptr);
}

W3cParser *w3c_parser_new(LineParser *lines)
{
    W3cParser *parser = g_new0(W3cParser, 1);
    parser->lines = lines;
    parser->fields = g_string_new(nullptr);
    parser->date = g_string_new(nullptr);
    parser->dated_line = g_string_new(nullptr);
    for (size_t i = 0; i < G_N_ELEMENTS(stock_layouts); i++) {
        parser->stock[i] = compile_layout(stock_layouts[i].fields, stock_layouts[i].separator);
        if (stock_layouts[i].may_be_longer)
            parser->stock[i]->extras = EXTRAS_ANY;
    }
    return parser;
}

void w3c_parser_free(W3cParser *parser)
{
    for (size_t i = 0; i < G_N_ELEMENTS(stock_layouts); i++)
        g_clear_pointer(&parser->stock[i], format_free);
    g_clear_pointer(&parser->spaced, format_free);
    g_clear_pointer(&parser->tabbed, format_free);
    g_string_free(parser->fields, true);
    g_string_free(parser->date, true);
    g_string_free(parser->dated_line, true);
    g_free(parser);
}

/* `fields` are names with one space between them. */
static void set_fields(W3cParser *parser, const char *fields)
{
    if (g_str_equal(fields, parser->fields->str))
        return;
    g_string_assign(parser->fields, fields);
    parser->lacks_date_column = g_regex_match_simple("^(?!(.* )?date( |$))(.* )?time( |$)", fields,
                                                     G_REGEX_RAW | G_REGEX_CASELESS, 0);
    g_autofree char *columns =
        g_strconcat(parser->lacks_date_column ? "date " : "", fields, nullptr);
    g_clear_pointer(&parser->spaced, format_free);
    g_clear_pointer(&parser->tabbed, format_free);
    parser->spaced = compile_layout(columns, ' ');
    parser->tabbed = compile_layout(columns, '\t');
}

static void take_fields(W3cParser *parser, const char *text)
{
    g_autoptr(GString) fields = g_string_new(nullptr);
    g_auto(GStrv) names = g_strsplit_set(text, " \t", -1);
    for (char **name = names; *name; name++)
        if (**name != '\0')
            g_string_append_printf(fields, "%s%s", fields->len > 0 ? " " : "", *name);
    set_fields(parser, fields->str);

    /* IIS repeats its header at each start, and an unused date must not make that a new one. */
    if (!parser->lacks_date_column)
        g_string_truncate(parser->date, 0);
}

static void take_date(W3cParser *parser, const char *text)
{
    struct tm day = {};
    g_string_truncate(parser->date, 0);
    if (strptime(text, " %d-%b-%Y", &day) || strptime(text, " %Y-%m-%d", &day))
        g_string_printf(parser->date, "%04d-%02d-%02d", day.tm_year + 1900, day.tm_mon + 1,
                        day.tm_mday);
}

void w3c_take_directive(W3cParser *parser, Span line)
{
    g_autofree char *name = g_strndup(line.data, line.length);
    char *colon = strchr(name, ':');
    if (!colon)
        return;
    *colon = '\0';
    if (g_ascii_strcasecmp(g_strstrip(name + 1), "Fields") == 0)
        take_fields(parser, colon + 1);
    else if (g_ascii_strcasecmp(name + 1, "Date") == 0)
        take_date(parser, colon + 1);
}

char *w3c_header(const W3cParser *parser)
{
    return g_strconcat(parser->fields->str, parser->date->len > 0 ? "\n" : "", parser->date->str,
                       nullptr);
}

void w3c_set_header(W3cParser *parser, const char *header)
{
    size_t length = strcspn(header, "\n");
    g_autofree char *fields = g_strndup(header, length);
    set_fields(parser, fields);
    g_string_assign(parser->date, header[length] == '\n' ? header + length + 1 : "");
}

static bool starts_with_date(Span text)
{
    return outline_skip(text.data, text.data + text.length, "9999-99-99_99:99:99_");
}

bool w3c_may_fit(const W3cParser *parser, Span text)
{
    return parser->fields->len > 0 || starts_with_date(text);
}

static Span add_date(W3cParser *parser, Span text, char separator)
{
    GString *line = g_string_assign(parser->dated_line, parser->date->str);
    g_string_append_c(line, separator);
    g_string_append_len(line, text.data, (gssize)text.length);
    size_t length = line->len;
    g_string_set_size(line, length + SCAN_WIDTH);
    memset(line->str + length, 0, SCAN_WIDTH);
    return (Span){line->str, length};
}

static const Format *parse_by_fields(W3cParser *parser, Span text, bool plain, Hit *hit,
                                     RejectReason *reason)
{
    bool has_tabs = memchr(text.data, '\t', text.length);
    const Format *format = has_tabs ? parser->tabbed : parser->spaced;
    *reason = REJECT_NO_FIELDS;
    if (!format)
        return nullptr;
    if (parser->lacks_date_column)
        text = add_date(parser, text, has_tabs ? '\t' : ' ');
    *reason = REJECT_TOO_LONG;
    if (text.length > LINE_LIMIT)
        return nullptr;
    return line_parse_as(parser->lines, format, text, plain, hit, reason) ? format : nullptr;
}

static const Format *parse_as_stock(W3cParser *parser, Span text, bool plain, Hit *hit)
{
    RejectReason reason;
    for (size_t i = 0; i < G_N_ELEMENTS(stock_layouts); i++)
        if (line_parse_as(parser->lines, parser->stock[i], text, plain, hit, &reason))
            return parser->stock[i];
    return nullptr;
}

const Format *w3c_parse(W3cParser *parser, Span text, bool plain, Hit *hit, RejectReason *reason)
{
    const Format *format = parse_by_fields(parser, text, plain, hit, reason);
    return format || !starts_with_date(text) ? format : parse_as_stock(parser, text, plain, hit);
}
