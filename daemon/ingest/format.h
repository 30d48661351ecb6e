/* The log formats, each compiled from nginx's `log_format` notation into a field program. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "daemon/ingest/reject.h"

typedef enum {
    FIELD_CLIENT,
    FIELD_IDENTITY,
    FIELD_TIME,
    FIELD_REQUEST,
    FIELD_STATUS,
    FIELD_BYTES,
    FIELD_REFERRER,
    FIELD_AGENT,
} Field;

/* Up to eight bytes, laid out to be compared as one word. */
typedef struct {
    uint64_t word;
    uint64_t mask;
    size_t length;
} Literal;

/* A field and the text that must follow it. A quoted field includes its closing quote. */
typedef struct {
    Field field;
    RejectReason reason; /* for a line that fails here */
    Literal after;       /* empty in the last step */
} Step;

typedef struct {
    const char *name;
    Step *steps;
    size_t step_count;
    bool quoted_extras; /* whether the fields that a line adds at its end may be quoted */
} Format;

/* Whether `text` is a value for log.format. */
bool format_check(const char *text, GError **error);

/* The Formats that a checked log.format stands for. No line fits two of them, so they may be
 * tried in any order. */
GArray *format_compile(const char *text);
