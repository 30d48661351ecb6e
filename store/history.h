/* What the roll-up derives from the hits: days, sequences, tracked paths and their counts. */
#pragma once

#include "store/path.h"
#include "store/sequences.h"
#include "store/store.h"

typedef struct {
    int64_t rolled_through; /* every block up to this id is counted */
    int64_t rolled_at;      /* when, in seconds since 1970; 0 before the first roll-up */
    int64_t version;        /* rises whenever the paths or a finished day may have changed */
    bool has_window;        /* false until some day has sessions */
    bool window_finished;   /* false while today serves as the window */
    Day first_day;          /* the window */
    Day last_day;
    int64_t path_count;
    int64_t paths_left_out;
} HistoryState;

bool store_history_state(Store *store, HistoryState *state, GError **error);

/* The DayTotals of every day with a hit from `first` to `last`, oldest first. */
GArray *store_load_days(Store *store, Day first, Day last, GError **error);

/* The same for the days that have sessions. */
GArray *store_load_observed_days(Store *store, Day first, Day last, GError **error);

/* The day must have sessions. */
Sequences *store_load_sequences(Store *store, Day day, GError **error);

PathSet *store_load_paths(Store *store, GError **error);

/* Sets *page to the one with most sessions, or to nullptr when no path is tracked. The caller frees
 * it. */
bool store_load_busiest_page(Store *store, char **page, GError **error);

/* One tracked path's support on one day. */
typedef struct {
    Day day;
    uint32_t sessions;
    uint32_t group_size;
} DaySupport;

/* For each day with sessions from `first` to `last`, oldest first, `count` DaySupports: those of
 * the paths at `slots` (indexes into the PathSet). Many paths cost little more than one. */
GArray *store_load_path_histories(Store *store, const size_t *slots, size_t count, Day first,
                                  Day last, GError **error);

/* One day's counts of the first `path_count` tracked paths. The day must have sessions. */
bool store_load_day_counts(Store *store, Day day, size_t path_count, uint32_t *counts,
                           GError **error);

/* Every tracked path's counts on the days with sessions from `first` to `last`. */
History *store_load_history(Store *store, Day first, Day last, GError **error);

/* The rest is for the roll-up, within store_write. */

/* Nothing is stale afterwards but the blocks past state->rolled_through. */
bool store_save_history_state(Store *store, const HistoryState *state, GError **error);

/* `sequences` is nullptr when the day has no sessions. */
bool store_add_day(Store *store, const DayTotals *totals, GBytes *sequences, GError **error);
bool store_delete_days(Store *store, Day first, Day last, GError **error);

/* Replaces the tracked paths. The counts of every day must be saved anew with them. */
bool store_save_paths(Store *store, const PathSet *paths, GError **error);

/* `counts` is from counts_encode, in the order of the PathSet. */
bool store_save_counts(Store *store, Day day, GBytes *counts, GError **error);
