/* Takes hits back out of the database. */
#pragma once

#include "store/day.h"
#include "store/store.h"

typedef struct {
    const char *source; /* NULL for all */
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
