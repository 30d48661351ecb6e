#include "daemon/ingest/mask.h"

#include "daemon/ingest/outline.h"

#define ELLIPSIS "..."

static const char SEPARATORS[] = " \t\"[]{}()/:.,;=|+-";

/* Text that is kept as it is: the first outline that fits. Each includes the punctuation that
 * shows what it is. */
static const char *const HARMLESS[] = {
    "[99/aaa/9999:99:99:99 ~9999]",
    "[99/aaa/9999:99:99:99",
    "[9999-99-99T99:99:99",
    "\"GET ",
    "\"HEAD ",
    "\"POST ",
    "\"PUT ",
    "\"PATCH ",
    "\"DELETE ",
    "\"OPTIONS ",
    "\"CONNECT ",
    " HTTP/9.9\" 999 ",
    " HTTP/9.9\"",
};

static size_t harmless_length(const char *at, const char *end)
{
    for (size_t i = 0; i < G_N_ELEMENTS(HARMLESS); i++) {
        const char *stop = outline_skip(at, end, HARMLESS[i]);
        if (stop)
            return stop - at;
    }
    return 0;
}

static bool is_separator(char byte)
{
    return memchr(SEPARATORS, byte, sizeof SEPARATORS - 1) != nullptr;
}

/* Not even the shape of a query is kept. It may hold spaces and escaped quotes. */
static const char *skip_query(const char *at, const char *end)
{
    while (at < end && *at != '"' && !(*at == ' ' && harmless_length(at, end)))
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at;
}

static const char *append_word(GString *masked, const char *at, const char *end)
{
    bool is_number = true;
    for (; at < end && *at != '?' && !is_separator(*at); at++)
        is_number &= g_ascii_isdigit(*at);
    g_string_append_c(masked, is_number ? '#' : 'x');
    return at;
}

static const char *append_piece(GString *masked, const char *at, const char *end)
{
    size_t harmless = harmless_length(at, end);
    if (harmless) {
        g_string_append_len(masked, at, harmless);
        return at + harmless;
    }
    if (*at == '?') {
        g_string_append(masked, "?x");
        return skip_query(at, end);
    }
    if (!is_separator(*at))
        return append_word(masked, at, end);
    g_string_append_c(masked, *at == '\t' ? ' ' : *at);
    return at + 1;
}

char *mask_line(Span line)
{
    GString *masked = g_string_new("");
    const char *at = line.data, *end = at + line.length;
    while (at < end && masked->len <= MASK_LIMIT)
        at = append_piece(masked, at, end);
    if (masked->len > MASK_LIMIT)
        g_string_append(g_string_truncate(masked, MASK_LIMIT - strlen(ELLIPSIS)), ELLIPSIS);
    return g_string_free(masked, false);
}
