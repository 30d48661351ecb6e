/* The paths of a stored run's clusters, ready for a SupportCounter. */
#pragma once

#include "store/clusters.h"

constexpr int IN_NO_CLUSTER = -1;

typedef struct {
    PathSet *set;     /* the members, and the shorter paths that lead to them; without totals */
    GArray *clusters; /* an int32_t per path: its cluster's index, or IN_NO_CLUSTER */
} ClusterPaths;

/* `members` holds an array of ClusterMembers for each cluster. */
ClusterPaths *cluster_paths_new(const GPtrArray *members);
void cluster_paths_free(ClusterPaths *paths);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClusterPaths, cluster_paths_free)
