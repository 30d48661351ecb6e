#include "daemon/ingest/json.h"

#include "daemon/ingest/field.h"

#define UNIT_LENGTH 6 /* \uXXXX */
#define HIGH_SURROGATES 0xd800
#define LOW_SURROGATES 0xdc00
#define SURROGATE_BITS 10
#define FIRST_PAIRED 0x10000
#define REPLACEMENT 0xfffd

/* In ASCII, square brackets differ from braces by this bit alone. */
#define BRACE_BIT 0x20

/* A bit for each bracket and brace among sixteen bytes. */
static uint64_t find_brackets(const char *at)
{
    ScanVector bytes = scan_load(at) | BRACE_BIT;
    return scan_bits((ScanVector)((bytes == '{') | (bytes == '}')));
}

const char *json_skip_nested(const char *at, const char *end, int depth)
{
    for (int open = depth; at < end && open <= JSON_DEPTH_LIMIT;) {
        uint64_t found = find_brackets(at) | scan_matches(at, '"', '"', '"');
        at += found ? (size_t)__builtin_ctzll(found) : sizeof(ScanVector);
        if (!found || at >= end)
            continue;
        char byte = *at++;
        if (byte == '"')
            at = json_find_quote(at, end) + 1;
        else if ((byte | BRACE_BIT) == '{')
            open++;
        else if (--open < depth)
            return at;
    }
    return NULL;
}

/* The UTF-16 unit that \uXXXX stands for, or -1. */
static int32_t read_unit(const char *at, const char *end)
{
    if (end - at < UNIT_LENGTH || at[0] != '\\' || at[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (int i = 2; i < UNIT_LENGTH; i++) {
        int digit = g_ascii_xdigit_value(at[i]);
        if (digit < 0)
            return -1;
        unit = unit << 4 | digit;
    }
    return unit;
}

static bool is_among(int32_t unit, int32_t surrogates)
{
    return unit >= surrogates && unit < surrogates + (1 << SURROGATE_BITS);
}

static gunichar take_character(const char **at, const char *end, int32_t unit)
{
    *at += UNIT_LENGTH;
    if (!is_among(unit, HIGH_SURROGATES))
        return is_among(unit, LOW_SURROGATES) ? REPLACEMENT : unit;
    int32_t low = read_unit(*at, end);
    if (!is_among(low, LOW_SURROGATES))
        return REPLACEMENT;
    *at += UNIT_LENGTH;
    return FIRST_PAIRED + ((unit - HIGH_SURROGATES) << SURROGATE_BITS) + (low - LOW_SURROGATES);
}

/* Takes the backslash or NUL at `at`, with what belongs to it. */
static const char *take_escape(const char *at, const char *end, char **out)
{
    size_t length = *at == '\\' && end - at >= 2 ? 2 : 1;
    if (length == 2 && (at[1] == '"' || at[1] == '/')) {
        *(*out)++ = at[1];
        return at + length;
    }
    int32_t unit = read_unit(at, end);
    if (unit >= 0) {
        char bytes[UNIT_LENGTH];
        size_t count = g_unichar_to_utf8(take_character(&at, end, unit), bytes);
        field_unescape((Span){bytes, count}, out);
        return at;
    }
    if (length == 2 && at[1] == 'x' && end - at >= 4 && g_ascii_isxdigit(at[2]) &&
        g_ascii_isxdigit(at[3]))
        length = 4;
    field_unescape((Span){at, length}, out);
    return at + length;
}

Span json_unescape(Span text, char **scratch)
{
    char *start = *scratch;
    for (const char *at = text.data, *end = at + text.length; at < end;) {
        const char *stop = scan_any(at, end, '\\', '\0', '\0');
        *scratch = mempcpy(*scratch, at, stop - at);
        at = stop < end ? take_escape(stop, end, scratch) : end;
    }
    return (Span){start, *scratch - start};
}
