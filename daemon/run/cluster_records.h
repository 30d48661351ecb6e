/* Turns what the clustering found into what a run stores. */
#pragma once

#include "daemon/cluster/clustering.h"
#include "store/clusters.h"

/* The ClusterRecords, most sessions first. Their curves come from the days' sequences, so `store`
 * must be as it was when `history` was loaded. Once `*stop` is set (`stop` may be nullptr) the
 * curves are left unfinished. Their bot_share is over the ScreenedDays in `screened`. */
GArray *cluster_records_build(Store *store, const History *history, const Clustering *clustering,
                              const GArray *screened, const atomic_bool *stop, GError **error);
