/* What changed from one clustering run to the next. Events belong to their run, and go with it. */
#pragma once

#include "store/clusters.h"

typedef enum {
    EVENT_BORN,
    EVENT_DIED,
    EVENT_SPLIT,
    EVENT_MERGED,
    EVENT_GREW,
    EVENT_SHRANK,
    EVENT_SURGED,
    EVENT_DROPPED,
} EventKind;

/* Indexed by EventKind, and ended by nullptr. */
extern const char *const event_kind_names[];

typedef struct {
    int64_t run; /* this and the next two are the run's, and are filled in on loading */
    Day day;
    bool replay;
    bool automated; /* filled in too: its cluster was probably automated when last found */

    EventKind kind;
    ClusterId cluster;
    ClusterId related; /* the cluster that it split from or took in; 0 for the other kinds */
    char *title;       /* this and the text hold pages, which come from a log */
    char *text;        /* a sentence that stands alone */
    double score;      /* how large the change is, from 0 to 1 */
} Event;

/* An empty array of Events, which frees what they hold. */
GArray *events_new();

/* The Events from `first` to `last` of the runs that have the same settings as run `run`: oldest
 * first, and within a day the highest score first. Give that run's day twice for its own. */
GArray *store_load_events(Store *store, int64_t run, Day first, Day last, GError **error);

/* Within store_write, after store_save_run. */
bool store_save_events(Store *store, int64_t run, const GArray *events, GError **error);
