/* Shortcuts for the URLs that need no cleaning beyond their query, as nearly all do. Where one
 * succeeds, field.h and secret.h would give the same. Each text must be followed by SCAN_WIDTH
 * readable bytes. */
#pragma once

#include "daemon/ingest/scan.h"
#include "store/span.h"

/* Two ranges hold all that ends a path, or starts an escape, a parameter or a user name. */
static inline uint64_t ordinary_exceptions(const char *at)
{
    return scan_bits((scan_load(at) < '&') | scan_within(scan_load(at), ';', '@'));
}

static inline const char *ordinary_end(const char *at, const char *end)
{
    for (; at < end; at += 2 * sizeof(ScanVector)) {
        uint64_t found = ordinary_exceptions(at) | ordinary_exceptions(at + 16) << 16;
        if (found)
            return MIN(at + __builtin_ctzll(found), end);
    }
    return end;
}

static inline bool ordinary_request(Span text, Span *method, Span *path)
{
    if (text.length < strlen("GET /") || memcmp(text.data, "GET /", strlen("GET /")) != 0)
        return false;
    const char *start = text.data + strlen("GET "), *end = text.data + text.length;
    const char *stop = ordinary_end(start, end);
    *method = (Span){text.data, strlen("GET")};
    *path = (Span){start, stop - start};
    return (end - stop > 6 && memcmp(stop, " HTTP/", 6) == 0) || stop == end || *stop == '?';
}

static inline bool ordinary_referrer(Span text, Span *referrer)
{
    const char *end = text.data + text.length, *stop = ordinary_end(text.data, end);
    bool is_dash = (text.length == 1) & (*text.data == '-');
    *referrer = (Span){text.data, stop - text.data - is_dash};
    return (is_dash | (*text.data == 'h')) && (stop == end || *stop == '?');
}

/* A name in lower case, and perhaps a port. It returns their end, or nullptr. */
static inline const char *ordinary_host(const char *start, Span *host)
{
    uint64_t found = 0;
    for (int i = 0; i < 2 * (int)sizeof(ScanVector); i += sizeof(ScanVector)) {
        ScanVector bytes = scan_load(start + i);
        found |= scan_bits(scan_within(bytes, 'a', 'z') | scan_within(bytes, '0', '9') |
                           scan_within(bytes, '-', '.'))
                 << i;
    }
    *host = (Span){start, __builtin_ctzll(~found)};
    const char *stop = start + host->length;
    if (*start < 'a' || *start > 'z' || stop[-1] == '.')
        return nullptr;
    return *stop == ':' && scan_is_digit(stop[1])
               ? stop + 1 + __builtin_ctzll(~scan_digits(stop + 1))
               : stop;
}
