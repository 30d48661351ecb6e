/* A field program: the steps that cut a line of one text format into its fields. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "daemon/ingest/reject.h"
#include "daemon/ingest/variable.h"

/* How the end of a field is found. */
typedef enum {
    SHAPE_NOTHING,     /* the step only matches its literal */
    SHAPE_PLAIN,       /* at the literal */
    SHAPE_LIST,        /* the same, but not after a comma */
    SHAPE_COLUMN,      /* at the separator, unless that is within quotes */
    SHAPE_QUOTED,      /* past the closing quote */
    SHAPE_REST,        /* with the line */
    SHAPE_ENDPOINT,    /* at the colon before a port */
    SHAPE_BEFORE_PATH, /* at a slash */
    SHAPE_STATUS,
    SHAPE_NUMBER,
    SHAPE_TIME_PATTERN,
    SHAPE_REQUEST,      /* quoted, and followed by the status */
    SHAPE_BARE_REQUEST, /* not quoted */
    SHAPE_CUT_REQUEST,  /* quoted, unless the server cut the line short */
    SHAPE_ORIGIN,       /* all that precedes the time in a common line */
    SHAPE_SITE,         /* a word that counts only if it looks like a site's name */
} Shape;

/* Up to eight bytes, laid out to be compared as one word. */
typedef struct {
    uint64_t word;
    uint64_t mask;
    uint8_t length;
    bool is_end; /* no bytes, but a blank or the end of the line */
} Literal;

/* A field and the text that must follow it. */
typedef struct {
    Shape shape;
    Field field;
    Literal after;
    unsigned inner_literals; /* how often `after` occurs within the field itself */
    bool completes_time;
    unsigned words;           /* how many steps from here on only look for one and the same byte */
    RejectReason reason;      /* for a line that fails here */
    RejectReason next_reason; /* and for one that ends here */
    char *time_pattern;
} Step;

/* The Steps for an array of Pieces, which it changes. `separator` is that of a format made of
 * columns, or else 0. Fails if a hit's fields are missing or cannot be told apart. */
GArray *program_compile(GPtrArray *pieces, char separator, bool needs_status, GError **error);

bool program_same_step(const Step *a, const Step *b);

/* How many steps at the start of two programs do the same. */
size_t program_shared_steps(const GArray *a, const GArray *b);
