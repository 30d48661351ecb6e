#include "daemon/ingest/json.h"

#include "daemon/ingest/field.h"

constexpr int UNIT_LENGTH = 6; /* \uXXXX */
constexpr int HIGH_SURROGATES = 0xd800;
constexpr int LOW_SURROGATES = 0xdc00;
constexpr int SURROGATE_BITS = 10;
constexpr int FIRST_PAIRED = 0x10000;
constexpr int REPLACEMENT = 0xfffd;

/* In ASCII, square brackets differ from braces by this bit alone. */
constexpr int BRACE_BIT = 0x20;

/* A bit for each such byte among SCAN_WIDTH. */
typedef struct {
    uint64_t quotes, backslashes, brackets;
} Marks;

static inline Marks find_marks(const char *at)
{
    Marks marks = {};
#pragma GCC unroll 4
    for (size_t i = 0; i < SCAN_WIDTH; i += sizeof(ScanVector)) {
        ScanVector bytes = scan_load(at + i), folded = bytes | BRACE_BIT;
        marks.quotes |= scan_bits((ScanVector)(bytes == '"')) << i;
        marks.backslashes |= scan_bits((ScanVector)(bytes == '\\')) << i;
        marks.brackets |= scan_bits((ScanVector)((folded == '{') | (folded == '}'))) << i;
    }
    return marks;
}

/* The bytes that a backslash escapes. *carry says so of the first byte, and then of the next. */
static uint64_t find_escaped(uint64_t backslashes, uint64_t *carry)
{
    uint64_t escaped = *carry;
    *carry = 0;
    while ((backslashes &= ~escaped)) {
        uint64_t first = backslashes & -backslashes;
        escaped |= first << 1;
        *carry = first >> (SCAN_WIDTH - 1);
        backslashes ^= first;
    }
    return escaped;
}

/* The bytes that have an odd number of quotes up to them. */
static uint64_t find_quoted(uint64_t quotes)
{
#pragma GCC unroll 6
    for (int shift = 1; shift < SCAN_WIDTH; shift *= 2)
        quotes ^= quotes << shift;
    return quotes;
}

const char *json_skip_nested(const char *at, const char *end, int depth)
{
    uint64_t carry = 0, quoted = 0;
    for (int open = depth; at < end; at += SCAN_WIDTH) {
        Marks marks = find_marks(at);
        uint64_t quotes = marks.quotes & ~find_escaped(marks.backslashes, &carry);
        quoted = find_quoted(quotes ^ quoted >> (SCAN_WIDTH - 1));
        for (uint64_t left = marks.brackets & ~quoted; left; left &= left - 1) {
            const char *bracket = at + __builtin_ctzll(left);
            open += (*bracket | BRACE_BIT) == '{' ? 1 : -1;
            if (bracket >= end || open > JSON_DEPTH_LIMIT)
                return nullptr;
            if (open < depth)
                return bracket + 1;
        }
    }
    return nullptr;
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

/* Takes the NUL or the rarer escape at `at`. */
static const char *take_escape(const char *at, const char *end, char **out)
{
    size_t length = *at == '\\' && end - at >= 2 ? 2 : 1;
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
    const char *at = text.data, *end = at + text.length;
    if (scan_near(at, end, '\\', '\0', '\0') == end)
        return text;
    char *start = *scratch, *out = start;
    while ((at = scan_copy(at, end, '\\', '\0', &out)) < end) {
        if (G_LIKELY(*at == '\\' && end - at >= 2 &&
                     (at[1] == '"' || at[1] == '/' || at[1] == 'n'))) {
            *out++ = at[1] == 'n' ? '\n' : at[1];
            at += 2;
        } else {
            *scratch = out;
            at = take_escape(at, end, scratch);
            out = *scratch;
        }
    }
    *scratch = out;
    return (Span){start, out - start};
}
