/* Matches text against a fixed outline, in which 9 is any digit, a is any letter, ~ is a sign, _ is
 * a space or a tab, and every other byte is itself. */
#pragma once

#include "daemon/ingest/scan.h"

[[gnu::always_inline]]
static inline gboolean outline_fits_byte(char byte, char symbol)
{
    switch (symbol) {
    case '9':
        return scan_is_digit(byte);
    case 'a':
        return g_ascii_isalpha(byte);
    case '~':
        return byte == '+' || byte == '-';
    case '_':
        return byte == ' ' || byte == '\t';
    default:
        return byte == symbol;
    }
}

/* The end of the outline, if the text begins with it; or nullptr. A constant outline is unrolled
 * into plain comparisons. */
[[gnu::always_inline]]
static inline const char *outline_skip(const char *at, const char *end, const char *outline)
{
    size_t length = strlen(outline);
    if ((size_t)(end - at) < length)
        return nullptr;
#pragma GCC unroll 32
    for (size_t i = 0; i < length; i++)
        if (!outline_fits_byte(at[i], outline[i]))
            return nullptr;
    return at + length;
}

/* Whether the text holds `word`, which is no outline. On a short text it is faster than memmem. */
[[gnu::always_inline]]
static inline bool outline_contains(const char *at, const char *end, const char *word)
{
    size_t length = strlen(word);
    for (; (size_t)(end - (at = scan_byte(at, end, *word))) >= length; at++)
        if (memcmp(at, word, length) == 0)
            return true;
    return false;
}
