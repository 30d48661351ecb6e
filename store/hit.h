/* One request as a log line tells it. The spans borrow from the line. */
#pragma once

#include <stdint.h>

#include "store/span.h"

/* Hits lie between 1970 and the end of the year 9999. */
constexpr int64_t HIT_TIME_LIMIT = 253402300800;

typedef struct {
    int64_t time; /* seconds since 1970, UTC; 0 <= time < HIT_TIME_LIMIT */
    uint64_t bytes;
    uint16_t status;
    Span client;   /* an address or a host name, without port; never stored */
    Span method;   /* empty when the request was not HTTP */
    Span host;     /* lower case, without port; empty when the log names none */
    Span path;     /* as requested, without fragment and with only the query that is kept */
    Span referrer; /* without query, fragment or user name; empty when there is none */
    Span agent;    /* "-" when the client sent none; empty only when the format logs none */
} Hit;
