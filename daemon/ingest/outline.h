/* Matches text against a fixed outline, in which 9 is any digit, a is any letter, ~ is a sign, and
 * every other byte is itself. */
#pragma once

#include "daemon/ingest/scan.h"

static inline gboolean outline_fits_byte(char byte, char symbol)
{
    switch (symbol) {
    case '9':
        return scan_is_digit(byte);
    case 'a':
        return g_ascii_isalpha(byte);
    case '~':
        return byte == '+' || byte == '-';
    default:
        return byte == symbol;
    }
}

/* The end of the outline, if the text begins with it; or nullptr. */
static inline const char *outline_skip(const char *at, const char *end, const char *outline)
{
    for (; *outline; outline++, at++)
        if (at == end || !outline_fits_byte(*at, *outline))
            return nullptr;
    return at;
}

/* Whether the text holds `word`, which is no outline. On a short text it is faster than memmem. */
static inline bool outline_contains(const char *at, const char *end, const char *word)
{
    size_t length = strlen(word);
    for (; (size_t)(end - (at = scan_byte(at, end, *word))) >= length; at++)
        if (memcmp(at, word, length) == 0)
            return true;
    return false;
}
