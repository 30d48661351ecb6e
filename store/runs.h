/* Clustering runs. store/clusters.h reads what a run found. */
#pragma once

#include "store/clusters.h"

typedef struct {
    int64_t id; /* from 1, and never used again */
    Day day;    /* as of: the last day of its window */
    Day first_day;
    char *settings;          /* the same text for runs that were asked for with the same settings */
    int64_t history_version; /* HistoryState.version of what it read */
    bool replay;             /* it was made when a later day had already finished */
    int64_t compared_with;   /* the run that its drift and events are measured from, or 0 */

    char *method; /* this and the next five as used, with the method's defaults filled in */
    char *period;
    double epsilon;
    int64_t smoothing;
    int64_t min_points;
    double beta;

    int64_t days; /* with sessions */
    int64_t paths;
    int64_t clusters;
    int64_t members; /* the paths that are in a cluster */
    int64_t subtrees;
    double h_avg, h_min;  /* NaN without a cluster of two or more paths */
    double s_avg, s_max;  /* NaN with fewer than two clusters */
    bool quality_sampled; /* the four come from a sample of the members */
    double drift;         /* NaN when it was not compared with an earlier run */
    char *reason;         /* why it has no cluster, or nullptr */

    int64_t started_at; /* seconds since 1970 */
    double load_seconds, cluster_seconds, total_seconds;
} Run;

/* Frees what a Run holds, and zeroes it. */
void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* Up to `limit` Runs with a day from `first` to `last`, after skipping `offset`. Newest first: by
 * the version of their history, then by day, then by id. */
GArray *store_load_runs(Store *store, Day first, Day last, int64_t offset, int64_t limit,
                        GError **error);

/* Asks store_load_run for the newest run. */
#define RUN_LATEST 0

/* Fills `run`, which the caller clears. Its id is 0 when there is no such run. */
bool store_load_run(Store *store, int64_t id, Run *run, GError **error);

/* The same for the run with these settings whose day is the latest up to `day`. */
bool store_load_run_as_of(Store *store, const char *settings, Day day, Run *run, GError **error);

/* Within store_write: saves a run with its ClusterRecords, in their order, and sets its id. It
 * replaces a run of the same day and settings, and any run that had no day to work on. */
bool store_save_run(Store *store, Run *run, const GArray *records, GError **error);
