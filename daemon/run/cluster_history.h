/* Hands a history to the clustering, as the arrays that it works on. */
#pragma once

#include "daemon/cluster/clustering.h"
#include "store/path.h"

/* `stop` may be nullptr. */
Clustering *cluster_history(const History *history, const ClusterOptions *options,
                            const atomic_bool *stop);
