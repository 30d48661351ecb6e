/* The time stamps of log lines. */
#pragma once

#include <stdint.h>

#include "store/span.h"

#define TIMESTAMP_CACHE_SIZE 32

/* The last stamp that was read in full; most that follow differ only in the time of day.
 * Start from zeros. It never changes a result. */
typedef struct {
    char text[TIMESTAMP_CACHE_SIZE];
    size_t length;    /* 0 while nothing is cached */
    size_t clock;     /* where hh:mm:ss begins */
    uint64_t fixed;   /* a bit for each byte of `text` outside the clock */
    int64_t midnight; /* in UTC, of that date at that offset */
} TimestampCache;

/* Reads "10/Oct/2000:13:55:36 -0700" or "2000-10-10T13:55:36.25-07:00" as a Hit's time.
 * `text` must be followed by SCAN_WIDTH readable bytes. */
bool timestamp_parse(TimestampCache *cache, Span text, int64_t *time);
