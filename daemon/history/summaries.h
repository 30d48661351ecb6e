/* What the roll-up sums for each day beside the paths, so that routes need not read the hits. */
#pragma once

#include <glib.h>

#include "store/session.h"

typedef enum {
    SUMMARY_ROBOTS,    /* by "KIND NAME" */
    SUMMARY_NETWORKS,  /* see crowd.h */
    SUMMARY_REPEATS,   /* see sections.h */
    SUMMARY_HOURS,     /* see traffic.h */
    SUMMARY_REFERRERS, /* see referrers.h */
    SUMMARY_ERRORS,    /* see errors.h */
    SUMMARY_COUNT,
} Summary;

enum {
    ROBOTS_SESSIONS,
    ROBOTS_HITS,
    ROBOTS_PAGE_VIEWS,
    ROBOTS_BYTES,
    ROBOTS_WIDTH,
};

/* What the store calls its tallies. */
const char *summary_name(Summary summary);

/* It belongs to one thread, and is meant to be reused. */
typedef struct Summaries Summaries;

Summaries *summaries_new();
void summaries_free(Summaries *summaries);

void summaries_add(Summaries *summaries, const Session *session);

/* Encodes each tally, or gives nullptr for an empty one, and starts anew. */
void summaries_finish(Summaries *summaries, GBytes *encoded[SUMMARY_COUNT]);
