/* The strings and nested values of JSON as servers write it, which may hold raw bytes and \xNN.
 * The text is followed by SCAN_WIDTH readable bytes. */
#pragma once

#include "daemon/ingest/scan.h"
#include "store/span.h"

/* How many objects and arrays may be open at once. */
constexpr int JSON_DEPTH_LIMIT = 32;

/* The quote that closes a string, or `end`. */
static inline const char *json_find_quote(const char *at, const char *end)
{
    while ((at = scan_near(at, end, '"', '\\', '\\')) < end && G_UNLIKELY(*at == '\\'))
        at = MIN(at + 2, end);
    return at;
}

/* How many of the first 32 bytes of two texts are the same, up to the first that differs. */
static inline size_t json_common_start(const char *a, const char *b)
{
    uint64_t same = scan_bits((ScanVector)(scan_load(a) == scan_load(b))) |
                    scan_bits((ScanVector)(scan_load(a + 16) == scan_load(b + 16))) << 16;
    return (size_t)__builtin_ctzll(~same);
}

/* The end of the object or array that is open at `at`, and is the `depth`th from the outside; or
 * nullptr if it is cut short or nested too deeply. */
const char *json_skip_nested(const char *at, const char *end, int depth);

/* As field_unescape, and also undoes \/ and \uXXXX. Half a surrogate pair becomes U+FFFD.
 * A text that has nothing to undo is not copied. */
Span json_unescape(Span text, char **scratch);
