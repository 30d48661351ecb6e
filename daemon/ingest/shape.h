/* Finds the end of a field of each Shape. It is all inline, as part of line.c's inner loop. Each
 * shape_ function takes the start of its field and returns the end, or nullptr when the text is no
 * such field. */
#pragma once

#include "daemon/ingest/program.h"
#include "daemon/ingest/scan.h"

constexpr int STATUS_DIGITS = 3;

static inline bool has_literal(const char *at, const char *end, const Literal *literal)
{
    return end - at >= literal->length && (scan_word(at) & literal->mask) == literal->word;
}

static inline bool is_field_end(const char *at, const char *end, const Literal *after)
{
    return after->is_end ? at == end || *at == ' ' || *at == '\t' : has_literal(at, end, after);
}

static inline const char *shape_plain(const char *at, const char *end, const Literal *after)
{
    if (after->is_end)
        return scan_near(at, end, ' ', '\t', '\t');
    /* The search is for the literal's last byte, as its first is often a blank. */
    size_t before = after->length - (after->length > 0);
    char last = (char)(after->word >> 8 * before);
    for (at += before; (at = scan_near(at, end, last, last, last)) < end; at++)
        if (has_literal(at - before, end, after))
            return at - before;
    return end;
}

/* A literal that is cut short still ends the field, so that the next one takes the blame. */
static inline const char *shape_repeated(const char *start, const char *end, const Step *step)
{
    const char *stop = shape_plain(start, end, &step->after);
    for (unsigned i = 0; i < step->inner_literals && stop < end; i++)
        stop = shape_plain(stop + 1, end, &step->after);
    if (G_UNLIKELY(stop == end) && step->after.length > 1 && (char)step->after.word != ' ')
        return scan_byte(start, end, (char)step->after.word);
    return stop;
}

/* nginx joins the values of several upstreams with ", " or " : ". */
static inline const char *shape_list(const char *start, const char *end, const Literal *after)
{
    const char *stop = shape_plain(start, end, after);
    while (stop > start && end - stop > 2 && *stop == ' ' &&
           (stop[-1] == ',' || memcmp(stop, " : ", 3) == 0))
        stop = shape_plain(stop + (stop[-1] == ',' ? 1 : 3), end, after);
    return stop;
}

static inline const char *shape_column(const char *start, const char *end, char separator,
                                       Span *text)
{
    if (G_UNLIKELY(*start == '"')) {
        for (const char *at = start + 1; (at = scan_byte(at, end, '"')) < end; at++) {
            if (at + 1 == end || at[1] == separator) {
                *text = (Span){start + 1, at - start - 1};
                return at + 1;
            }
        }
    }
    return scan_near(start, end, separator, separator, separator);
}

/* Letters, digits and any of -.:[]%, up to a vector of them. */
static inline size_t count_endpoint_bytes(const char *at)
{
    ScanVector bytes = scan_load(at);
    return __builtin_ctzll(~scan_bits(scan_within(bytes, '-', '.') | scan_within(bytes, '0', ':') |
                                      scan_within(bytes, 'A', '[') | scan_within(bytes, 'a', 'z') |
                                      (bytes == ']') | (bytes == '%')));
}

static inline const char *shape_endpoint(const char *start, const char *end)
{
    const char *stop = scan_near(start, end, ':', ' ', '[');
    if (G_LIKELY(stop - start >= 7 && stop < end && *stop == ':' && memchr(start, '.', 4)))
        return stop; /* IPv4 */
    stop = start;
    for (size_t count = sizeof(ScanVector); count == sizeof(ScanVector) && stop < end;
         stop += count)
        count = count_endpoint_bytes(stop);
    return memrchr(start, ':', MIN(stop, end) - start);
}

static inline bool has_status_digits(const char *at, const char *end)
{
    return end - at >= STATUS_DIGITS && scan_is_digit(at[0]) && scan_is_digit(at[1]) &&
           scan_is_digit(at[2]);
}

static inline bool is_status(const char *at, const char *end)
{
    return has_status_digits(at, end) && (at + STATUS_DIGITS == end || at[STATUS_DIGITS] == ' ');
}

static inline const char *shape_status(const char *start, const char *end)
{
    if (G_LIKELY(has_status_digits(start, end)))
        return start + STATUS_DIGITS;
    return end - start >= 2 && memcmp(start, "-1", 2) == 0 ? start + 2 : nullptr;
}

static inline const char *shape_number(const char *start, const char *end)
{
    const char *digits = start + (start < end && *start == '+');
    const char *at = MIN(digits + __builtin_ctzll(~scan_digits(digits)), end);
    while (G_UNLIKELY(at < end && scan_is_digit(*at)))
        at++;
    return at > digits ? at : start < end && *start == '-' ? start + 1 : nullptr;
}

/* The next quote that is not escaped, or the end of the line. */
static inline const char *find_quote(const char *at, const char *end, bool has_escapes)
{
    if (G_LIKELY(!has_escapes))
        return scan_byte(at, end, '"');
    while ((at = scan_any(at, end, '"', '\\', '\\')) < end && *at == '\\')
        at += 2;
    return at;
}

/* Such a quote within a field shows that the line broke off and another was written after it. */
static inline bool opens_request(const char *quote)
{
    return quote[-1] == ' ' && quote[-2] == ']';
}

/* Some servers leave quotes unescaped, so one closes the text only where the field can end. */
static inline const char *shape_quoted(const char *start, const char *end, bool has_escapes,
                                       const Literal *after, Span *text)
{
    for (const char *at = start; (at = find_quote(at, end, has_escapes)) < end; at++) {
        if (G_LIKELY(is_field_end(at + 1, end, after))) {
            *text = (Span){start, at - start};
            return at + 1;
        }
        if (at > start && opens_request(at))
            break;
    }
    return nullptr;
}

/* NCSA httpd left out the closing quote at times: the status and size then end the line. */
static inline const char *shape_unclosed_request(const char *start, const char *end)
{
    const char *size = memrchr(start, ' ', end - start);
    const char *status = size ? memrchr(start, ' ', size - start) : nullptr;
    return status && is_status(status + 1, end) ? status : nullptr;
}

/* It ends at the quote before the status, or failing that at the first, so that the status takes
 * the blame. The search stops at the quotes between a referrer and an agent. */
static inline const char *shape_request(const char *start, const char *end, bool has_escapes,
                                        Span *text)
{
    const char *quote = find_quote(start, end, has_escapes);
    if (G_UNLIKELY(quote == end))
        return shape_unclosed_request(start, end);
    bool spliced = false;
    for (const char *at = quote; end - at > 2; at = find_quote(at + 1, end, has_escapes)) {
        if (at[1] == ' ' && is_status(at + 2, end)) {
            quote = at;
            break;
        }
        if (at[1] == ' ' && at[2] == '"')
            break;
        spliced |= opens_request(at);
    }
    /* A spliced request holds another line's client and user name, and so gives no path. */
    *text = (Span){start, spliced ? 0 : quote - start};
    return quote + 1;
}

static inline const char *shape_bare_request(const char *start, const char *end,
                                             const Literal *after)
{
    const char *protocol = memmem(start, end - start, " HTTP/", strlen(" HTTP/"));
    return shape_plain(protocol ? protocol + 1 : start, end, after);
}
