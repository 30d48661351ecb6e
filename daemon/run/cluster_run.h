/* Clusters the tracked paths over the finished days of the window. */
#pragma once

#include "daemon/run/job.h"

/* The run for the newest finished day, and the earlier days that are to be replayed for it. */
typedef struct ClusterRun ClusterRun;

/* Works through `reader`, in a snapshot of its own. It succeeds with *run nullptr when the stored
 * runs are current and the request does not force another. The run of a request that was stopped
 * must not be saved. The ScreenedDays in `screened` must outlive the run. */
bool cluster_run_make(Store *reader, const Settings *settings, const JobRequest *request,
                      const GArray *screened, ClusterRun **run, GError **error);
void cluster_run_free(ClusterRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClusterRun, cluster_run_free)

/* Within store_write. While days remain to be replayed, the run is saved without drift. */
bool cluster_run_save(Store *writer, ClusterRun *run, GError **error);

/* After cluster_run_save: makes and publishes the run of each such day, oldest first, and then
 * publishes `run` again with its drift. What a stop or failure leaves is taken up by the next
 * request that catches up. */
bool cluster_run_replay(Store *reader, Store *writer, ClusterRun *run, const Settings *settings,
                        const JobRequest *request, GError **error);
