/* The time stamps of log lines. */
#pragma once

#include <stdint.h>

#include "store/calendar.h"
#include "store/span.h"

constexpr int TIMESTAMP_CACHE_SIZE = 32;

/* The last stamp that was read in full; most that follow differ only in the time of day.
 * Start from zeros. It never changes a result. */
typedef struct {
    char text[TIMESTAMP_CACHE_SIZE];
    size_t length;     /* 0 while nothing is cached */
    size_t clock;      /* where hh:mm:ss begins */
    uint64_t fixed;    /* a bit for each byte of `text` outside the clock and its fraction */
    uint64_t fraction; /* and for each digit of the fraction */
    int64_t midnight;  /* in UTC, of that date at that offset */
    bool has_offset;

    /* The last minute that was looked up in a zone. */
    const Calendar *zone;
    int64_t local_minute;
    int64_t zone_shift;
} TimestampCache;

/* Reads "10/Oct/2000:13:55:36 -0700", "2000-10-10T13:55:36.25-07:00", or the seconds, milli-,
 * micro- or nanoseconds since 1970, as a Hit's time. A stamp without offset is read in `zone`, or
 * as UTC if that is nullptr. `text` must be followed by SCAN_WIDTH readable bytes. */
bool timestamp_parse(TimestampCache *cache, Span text, const Calendar *zone, int64_t *time);

/* In a pattern, the digits of a fraction of a second. */
#define TIMESTAMP_FRACTION "\1"
constexpr int TIMESTAMP_SIZE = 128;

/* Reads the start of `text` by a strftime pattern, and writes it to `out` as a string that
 * timestamp_parse takes. Returns the number of bytes read, or 0. */
size_t timestamp_respell(const char *pattern, Span text, char out[TIMESTAMP_SIZE]);
