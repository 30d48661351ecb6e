#include "daemon/ingest/notation.h"

#include "daemon/ingest/timestamp.h"

#define QUOTED "(?:\"(?:[^\"\\\\]|\\\\.)*+\"|'(?:[^'\\\\]|\\\\.)*+')"
#define DIRECTIVE "\\A(?:log_format\\s+[\\w.-]+\\b(?:\\s+escape=\\w+\\b)?|LogFormat)\\s*|;\\s*\\z"
/* Quoted strings, between a nickname and an escape= before them and a nickname after. */
#define STRINGS "\\A(?:[\\w.=-]+\\s+){0,2}((?:" QUOTED "\\s*)++)[\\w.-]*\\s*\\z"
#define NGINX_VARIABLE "\\$(?|\\{([^}]+)\\}|(\\w+))"
#define APACHE_VARIABLE "%([<>!,0-9]*+)(?:\\{([^}]*)\\})?([<>]?)(\\^..|[a-zA-Z%])"

static const char *const APACHE_NAMES[128] = {
    ['a'] = "remote_addr",
    ['h'] = "remote_host",
    ['v'] = "server_name",
    ['V'] = "host",
    ['r'] = "request",
    ['m'] = "request_method",
    ['U'] = "uri",
    ['q'] = "args",
    ['s'] = "status",
    ['O'] = "bytes_sent",
    ['b'] = "body_bytes_sent",
    ['B'] = "body_bytes_sent",
};

static void free_piece(void *data)
{
    Piece *piece = data;
    g_free(piece->name);
    if (piece->time_pattern)
        g_string_free(piece->time_pattern, true);
    g_string_free(piece->after, true);
    g_free(piece);
}

Piece *notation_add(GPtrArray *pieces, const char *name)
{
    Piece *piece = g_new(Piece, 1);
    *piece = (Piece){g_strdup(name), variable_find(span_of(name)), nullptr, g_string_new(nullptr)};
    g_ptr_array_add(pieces, piece);
    return piece;
}

GPtrArray *notation_new()
{
    GPtrArray *pieces = g_ptr_array_new_with_free_func(free_piece);
    notation_add(pieces, "");
    return pieces;
}

static Piece *last_of(GPtrArray *pieces)
{
    return pieces->pdata[pieces->len - 1];
}

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL | G_REGEX_CASELESS, 0, nullptr);
}

/* Undoes the escapes of a configuration file. */
static void append_unescaped(GString *out, const char *at, const char *end)
{
    static const char letters[] = "\"'\\tnr", bytes[] = "\"'\\\t\n\r";
    while (at < end) {
        const char *letter = *at == '\\' && at + 1 < end ? strchr(letters, at[1]) : nullptr;
        g_string_append_c(out, letter ? bytes[letter - letters] : *at);
        at += letter ? 2 : 1;
    }
}

/* False when the quotes belong to the format itself, as in "$remote_addr" "$request". */
static bool join_strings(GString *out, const char *strings, bool in_directive)
{
    g_autoptr(GRegex) quoted = compile(QUOTED);
    g_autoptr(GMatchInfo) match = nullptr;
    int count = 0, start, end;
    for (g_regex_match(quoted, strings, 0, &match); g_match_info_matches(match); count++) {
        g_match_info_fetch_pos(match, 0, &start, &end);
        append_unescaped(out, strings + start + 1, strings + end - 1);
        g_match_info_next(match, nullptr);
    }
    return in_directive || count == 1 || *strings == '\'' || strpbrk(out->str, " \t\"");
}

static char *strip_directive(const char *text)
{
    g_autoptr(GString) line = g_string_new(text);
    g_string_replace(line, "\\\n", "", 0);
    g_autoptr(GRegex) directive = compile(DIRECTIVE);
    g_autofree char *body =
        g_regex_replace_literal(directive, g_strstrip(line->str), -1, 0, "", 0, nullptr);
    if (!body)
        return g_strdup("");

    GString *out = g_string_new(nullptr);
    g_autoptr(GRegex) shape = compile(STRINGS);
    g_autoptr(GMatchInfo) match = nullptr;
    g_autofree char *strings =
        g_regex_match(shape, body, 0, &match) ? g_match_info_fetch(match, 1) : nullptr;
    if (!strings || !join_strings(out, strings, strcmp(body, line->str) != 0))
        append_unescaped(g_string_truncate(out, 0), body, body + strlen(body));
    return g_strstrip(g_string_free(out, false)); /* as the lines are */
}

static void add_nginx_variable(GPtrArray *pieces, const GMatchInfo *match)
{
    g_autofree char *name = g_match_info_fetch(match, 1);
    notation_add(pieces, name);
}

/* Parts of a time that follow each other become one pattern. */
static void add_time_pattern(GPtrArray *pieces, const char *pattern)
{
    Piece *piece = last_of(pieces);
    if (piece->time_pattern) {
        g_string_replace(piece->after, "%", "%%", 0);
        g_string_append(piece->time_pattern, piece->after->str);
        g_string_append(piece->time_pattern, pattern);
        g_string_truncate(piece->after, 0);
    } else {
        notation_add(pieces, "time")->time_pattern = g_string_new(pattern);
    }
}

static void add_apache_time(GPtrArray *pieces, const char *argument)
{
    if (g_regex_match_simple("^(begin|end)(:|$)", argument, G_REGEX_RAW, 0))
        argument = strchr(argument, ':') ? strchr(argument, ':') + 1 : "";
    if (!*argument) {
        g_string_append_c(last_of(pieces)->after, '[');
        g_string_append_c(notation_add(pieces, "time_local")->after, ']');
    } else if (g_regex_match_simple("^([mu]?sec|%s)$", argument, G_REGEX_RAW, 0)) {
        notation_add(pieces, "msec");
    } else {
        add_time_pattern(pieces,
                         g_str_has_suffix(argument, "sec_frac") ? TIMESTAMP_FRACTION : argument);
    }
}

static void add_apache_variable(GPtrArray *pieces, const GMatchInfo *match)
{
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    const char *argument = parts[2];
    unsigned char letter = *parts[4];
    if (letter == '%') {
        g_string_append_c(last_of(pieces)->after, '%');
    } else if (letter == 't') {
        add_apache_time(pieces, argument);
    } else if (letter == 'i') {
        g_autofree char *name = g_strconcat("http_", argument, nullptr);
        notation_add(pieces, name);
    } else {
        Piece *piece = notation_add(pieces, APACHE_NAMES[letter] ? APACHE_NAMES[letter] : parts[0]);
        /* %>s is the final status, and %{c}a the proxy where %a is the visitor. */
        if (letter == 's' ? !strchr(parts[0], '>') : *argument)
            piece->variable.rank += G_N_ELEMENTS(APACHE_NAMES);
    }
}

GPtrArray *notation_read(const char *text, bool *has_escapes)
{
    *has_escapes = !g_regex_match_simple("^[^$]*escape=none\\s", text, G_REGEX_RAW, 0);
    g_autofree char *body = strip_directive(text);
    bool is_nginx = g_regex_match_simple("\\$[{a-z]", body, G_REGEX_RAW, 0);
    g_autoptr(GRegex) variable = compile(is_nginx ? NGINX_VARIABLE : APACHE_VARIABLE);
    g_autoptr(GMatchInfo) match = nullptr;
    GPtrArray *pieces = notation_new();
    int done = 0;
    for (g_regex_match(variable, body, 0, &match); g_match_info_matches(match);) {
        int start, end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        g_string_append_len(last_of(pieces)->after, body + done, start - done);
        (is_nginx ? add_nginx_variable : add_apache_variable)(pieces, match);
        done = end;
        g_match_info_next(match, nullptr);
    }
    g_string_append(last_of(pieces)->after, body + done);
    return pieces;
}
