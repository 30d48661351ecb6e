#include "daemon/classify/arff_scanner.h"

#include <string.h>

#include "daemon/classify/arff.h"

G_DEFINE_QUARK(arff_error, arff_error)

bool arff_refuse(const ArffScanner *scanner, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_set_error(error, ARFF_ERROR, 0, "line %zu: %s", scanner->line, cause);
    return false;
}

bool arff_expected(const ArffScanner *scanner, const char *what, GError **error)
{
    if (arff_at_line_end(scanner))
        return arff_refuse(scanner, error, "expected %s, but the %s ends", what,
                           scanner->kind == TOKEN_LINE_END ? "line" : "file");
    return arff_refuse(scanner, error, "expected %s, but found \"%.60s\"", what,
                       scanner->text->str);
}

bool arff_at_line_end(const ArffScanner *scanner)
{
    return scanner->kind == TOKEN_LINE_END || scanner->kind == TOKEN_FILE_END;
}

bool arff_at_keyword(const ArffScanner *scanner, const char *keyword)
{
    return scanner->kind == TOKEN_WORD && g_ascii_strcasecmp(scanner->text->str, keyword) == 0;
}

static bool line_goes_on(const ArffScanner *scanner)
{
    return scanner->next < scanner->end && !strchr("\r\n", *scanner->next);
}

static bool is_blank(char character)
{
    return (unsigned char)character <= ' ' || character == ',';
}

static void skip_blanks_and_comment(ArffScanner *scanner)
{
    while (line_goes_on(scanner) && is_blank(*scanner->next))
        scanner->next++;
    if (line_goes_on(scanner) && *scanner->next == '%')
        while (line_goes_on(scanner))
            scanner->next++;
}

/* Reads what follows a backslash: a letter as in C, up to three octal digits, or itself. */
static char scan_escape(ArffScanner *scanner)
{
    static const char LETTERS[] = "abfnrtv", MEANINGS[] = "\a\b\f\n\r\t\v";
    const char *start = scanner->next, *letter = strchr(LETTERS, *start);
    unsigned code = 0;
    while (line_goes_on(scanner) && scanner->next < start + 3 && strchr("01234567", *scanner->next))
        code = code * 8 + (*scanner->next++ - '0');
    if (scanner->next > start)
        return (char)code;
    scanner->next++;
    return letter ? MEANINGS[letter - LETTERS] : *start;
}

static bool scan_quoted(ArffScanner *scanner, char quote, GError **error)
{
    scanner->kind = TOKEN_WORD;
    while (line_goes_on(scanner)) {
        char character = *scanner->next++;
        if (character == quote)
            return true;
        if (character == '\\' && line_goes_on(scanner))
            character = scan_escape(scanner);
        g_string_append_c(scanner->text, character);
    }
    return arff_refuse(scanner, error, "the quote %c is not closed", quote);
}

static void scan_bare(ArffScanner *scanner, const char *start)
{
    while (scanner->next < scanner->end && !is_blank(*scanner->next) &&
           !strchr("%'\"{}", *scanner->next))
        scanner->next++;
    g_string_append_len(scanner->text, start, scanner->next - start);
    scanner->kind = g_str_equal(scanner->text->str, "?") ? TOKEN_MISSING : TOKEN_WORD;
}

bool arff_scan(ArffScanner *scanner, GError **error)
{
    scanner->line += scanner->kind == TOKEN_LINE_END && scanner->next < scanner->end;
    g_string_truncate(scanner->text, 0);
    skip_blanks_and_comment(scanner);
    if (scanner->next == scanner->end) {
        scanner->kind = TOKEN_FILE_END;
        return true;
    }
    const char *start = scanner->next++;
    switch (*start) {
    case '\0':
        return arff_refuse(scanner, error, "a NUL byte shows that this is not UTF-8 text");
    case '\r':
    case '\n':
        scanner->next += *start == '\r' && scanner->next < scanner->end && *scanner->next == '\n';
        scanner->kind = TOKEN_LINE_END;
        return true;
    case '{':
    case '}':
        scanner->kind = *start == '{' ? TOKEN_OPEN : TOKEN_CLOSE;
        g_string_append_c(scanner->text, *start);
        return true;
    case '\'':
    case '"':
        return scan_quoted(scanner, *start, error);
    default:
        scan_bare(scanner, start);
        return true;
    }
}

bool arff_scan_past_lines(ArffScanner *scanner, GError **error)
{
    do {
        if (!arff_scan(scanner, error))
            return false;
    } while (scanner->kind == TOKEN_LINE_END);
    return true;
}
