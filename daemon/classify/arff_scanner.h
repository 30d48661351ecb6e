/* Splits ARFF text into tokens by Weka's rules: commas count as blanks, and % starts a comment. */
#pragma once

#include <glib.h>

typedef enum {
    TOKEN_WORD,    /* bare, or quoted and then unescaped */
    TOKEN_MISSING, /* a bare question mark */
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_LINE_END,
    TOKEN_FILE_END,
} TokenKind;

/* Begin with `next` and `end` around the text, `line` at 1 and an empty `text`. */
typedef struct {
    const char *next, *end;
    size_t line; /* these three describe the current token */
    TokenKind kind;
    GString *text;
} ArffScanner;

/* Moves to the next token. Fails on a NUL byte, or a quote that its line does not close. */
bool arff_scan(ArffScanner *scanner, GError **error);

/* Moves to the next token that does not end a line. */
bool arff_scan_past_lines(ArffScanner *scanner, GError **error);

bool arff_at_line_end(const ArffScanner *scanner);

/* Whether the token is `keyword`, in any letter case. */
bool arff_at_keyword(const ArffScanner *scanner, const char *keyword);

/* Each sets an ARFF_ERROR for the current line and returns false. The second names the token. */
bool arff_refuse(const ArffScanner *scanner, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
bool arff_expected(const ArffScanner *scanner, const char *what, GError **error);
