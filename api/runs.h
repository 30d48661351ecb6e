/* Clustering runs, as other routes refer to them. */
#pragma once

#include "api/route.h"
#include "daemon/history/cluster_paths.h"
#include "store/runs.h"

extern const Column run_columns[];

/* The id of the run that the call asks for, which is 0 before the first. A 404 if it names a run
 * that does not exist. */
bool runs_choose(const Call *call, int64_t *id, GError **error);

/* The paths of a run's Clusters. */
ClusterPaths *runs_load_paths(Store *store, int64_t run, const GArray *clusters, GError **error);

/* A new object with the run's row. */
json_t *runs_to_json(const Run *run);
