/* The job's first half: cluster the tracked paths over the finished days of the window. */
#pragma once

#include "daemon/job.h"

/* A run with its clusters, not yet stored. */
typedef struct ClusterRun ClusterRun;

/* Works through `reader`, in a snapshot of its own. It succeeds with *run NULL when the latest
 * stored run is current and the request does not force another. The run of a request that was
 * stopped must not be saved. */
bool cluster_run_make(Store *reader, const Settings *settings, const JobRequest *request,
                      ClusterRun **run, GError **error);
void cluster_run_free(ClusterRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClusterRun, cluster_run_free)

/* Within store_write. */
bool cluster_run_save(Store *writer, ClusterRun *run, GError **error);
