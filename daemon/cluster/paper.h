/* cluster.method = paper: the node-based phase as Zhao, Bhowmick and Gruenwald print it. */
#pragma once

#include "daemon/cluster/clustering.h"

void paper_fill_defaults(ClusterOptions *options, size_t day_count);

/* Definition 5: each path's version dynamics, normalised and averaged over `smoothing` steps.
 * There must be more days than that. */
Points *paper_signatures(const ClusterInput *input, const Clustering *clustering);

/* Figure 3: DBSCAN by degree of dynamic, then by signature, then splitting and merging. */
Partition *paper_group(const ClusterInput *input, const Clustering *clustering,
                       const Points *signatures);
