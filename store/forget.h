/* Takes hits back out of the database. */
#pragma once

#include "store/day.h"
#include "store/store.h"

typedef struct {
    const char *source; /* nullptr for all */
    TimeRange range;
} Selection;

typedef struct {
    char *source;
    int64_t hits;   /* as stored, so with those that overlap */
    TimeRange span; /* the oldest and the newest of them */
} Selected;

/* A Selected for each source with hits in the selection, by name. */
GArray *store_find_selected(Store *store, const Selection *selection, GError **error);

/* The rest is for use within store_write. */

/* Deletes the selected hits, and leaves their days for the next roll-up. A source with no hits left
 * is deleted, with its read positions. */
bool store_forget_hits(Store *store, const Selection *selection, GError **error);

/* Deletes the runs that looked at any of these days, and the models. */
bool store_forget_results(Store *store, Day first, Day last, GError **error);

/* The days whose hits were pruned. They keep what was derived, and take no more lines. */
typedef struct {
    Day last_day;      /* below DAY_MIN when there are none */
    int64_t kept_from; /* the second after the last of them */
} Frozen;

/* This one may be called anywhere. */
bool store_load_frozen(Store *store, Frozen *frozen, GError **error);

/* Deletes the hits before `frozen->kept_from`, and gives their space back. It does nothing while a
 * block past `rolled_through` has some, since those are not counted yet. */
bool store_freeze(Store *store, const Frozen *frozen, int64_t rolled_through, GError **error);

/* Call it after store_add_block: turns that block's hits on frozen days into rejects. */
bool store_reject_expired(Store *store, int64_t stream, const EncodedBlock *added, GError **error);
