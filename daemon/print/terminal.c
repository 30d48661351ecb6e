#include "daemon/print/terminal.h"

#include "api/row.h"

/* The bytes at the start of `text` that fit in `columns` of a terminal. */
static size_t bytes_that_fit(const char *text, int columns)
{
    const char *end = text;
    while (*end && (columns -= g_unichar_iswide(g_utf8_get_char(end)) ? 2 : 1) >= 0)
        end = g_utf8_next_char(end);
    return (size_t)(end - text);
}

void terminal_print_cut(const char *text, int column, FILE *out)
{
    g_autofree char *printable = row_printable(text);
    if (printable[bytes_that_fit(printable, TERMINAL_WIDTH - column)] == '\0')
        fprintf(out, "%s\n", printable);
    else
        fprintf(out, "%.*s…\n", (int)bytes_that_fit(printable, TERMINAL_WIDTH - column - 1),
                printable);
}

void terminal_print_wrapped(const char *text, int column, FILE *out)
{
    g_autofree char *printable = row_printable(text);
    const char *rest = printable;
    for (int indent = 0; indent == 0 || *rest; indent = column) {
        size_t length = bytes_that_fit(rest, TERMINAL_WIDTH - column);
        const char *space = rest[length] ? g_strrstr_len(rest, (gssize)length + 1, " ") : nullptr;
        if (space)
            length = (size_t)(space - rest);
        fprintf(out, "%*s%.*s\n", indent, "", (int)length, rest);
        rest += length + (space != nullptr);
    }
}
