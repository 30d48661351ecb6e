/* The pulses of all that can be watched, drawn from sessions and blocks one day after another. */
#pragma once

#include "daemon/watch/options.h"
#include "daemon/watch/pulse.h"
#include "store/alerts.h"
#include "store/id_map.h"
#include "store/session.h"

typedef struct {
    /* For each scope, the names that activity_pulse has. The site's is ACTIVITY_SITE. */
    GHashTable *pulses[WATCH_SCOPE_COUNT];
    Pulse *sections; /* the sum of all sections */
    Pulse *lines;    /* of all streams, imported ones too */

    const GPtrArray *watches; /* Watch */
    IdMap page_ids;
    GArray *pages;
    GPtrArray *counters;
    uint64_t sessions;
} Activity;

#define ACTIVITY_SITE "site"

/* Whether one of the watch's globs matches `page`. */
bool watch_covers(const Watch *watch, const char *page);

/* `watches` must outlive it. */
Activity *activity_new(const GPtrArray *watches);
void activity_free(Activity *activity);

/* An empty one is made when the name is new. */
Pulse *activity_pulse(Activity *activity, WatchScope scope, const char *name);

/* A SessionVisitor whose context is the Activity. */
void activity_add_session(const Session *session, void *context);

/* Counts the block's hits within `range`. `source` is nullptr for a stream that is not live. */
void activity_add_block(Activity *activity, const Block *block, TimeRange range,
                        const char *source);

/* Call it after each day. */
void activity_settle(Activity *activity);

/* Forgets the counts from `slot` on, so that those days can be added anew. */
void activity_cut(Activity *activity, Slot slot);
