/* What a run hands on to the run of the next day, so that ids last and no event is told twice. */
#pragma once

#include "store/clusters.h"

typedef enum {
    TRACK_UNTOLD, /* no event has announced it yet */
    TRACK_ALIVE,
    TRACK_ENDED, /* told to have died or merged, and not yet told to be back */
} TrackState;

/* A cluster's life so far. */
typedef struct {
    ClusterId id;
    TrackState state;
    char *label; /* this and the size are as of last_seen */
    int64_t size;
    Day first_seen;
    Day last_seen;
    ClusterId source; /* the cluster that it came out of, or 0 */
    int64_t missed;   /* runs that have lacked it since last_seen */
    int64_t patience; /* how many such runs end it */
    Day tell_from;    /* the first day on which it may be announced, */
    Day resize_from;  /* grow or shrink, */
    Day surge_from;   /* surge, */
    Day drop_from;    /* and drop */
} Track;

/* An empty array of Tracks, which frees what they hold. */
GArray *tracks_new();

/* A run's Tracks, in the order in which they were saved. */
GArray *store_load_tracks(Store *store, int64_t run, GError **error);

/* For each of `paths`, whether the run tracked it too. The caller frees the array. */
bool *store_load_was_tracked(Store *store, int64_t run, const PathSet *paths, GError **error);

/* Within store_write, after store_save_run. `paths` are those that the run tracked. */
bool store_save_tracks(Store *store, int64_t run, const GArray *tracks, const PathSet *paths,
                       GError **error);
