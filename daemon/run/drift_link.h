/* Ties a new run to the runs before it: ids that last, events, and the drift score. */
#pragma once

#include "daemon/cluster/drift.h"
#include "daemon/history/options.h"
#include "store/runs.h"

/* A run that is not yet stored. */
typedef struct {
    Run summary;
    GArray *records; /* ClusterRecord */
    PathSet *paths;
    DriftDays *days; /* those of the records' curves */
    const HistoryOptions *options;
} Findings;

/* Within store_write: gives the records their id and first_seen, and saves the run with its events.
 * A `provisional` run has no event and no drift: it stands in until the days before it have their
 * runs, and is then saved again. */
bool drift_link_and_save(Store *writer, Findings *findings, bool provisional, GError **error);
