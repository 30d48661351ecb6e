/* Refines groups of leaders by likelihood: a leader belongs where the others' pooled sessions
 * predict its own. */
#pragma once

#include "daemon/cluster/curves.h"
#include "daemon/cluster/leaders.h"

typedef struct {
    const ClusterInput *input;
    const double *baseline;
    const Leaders *leaders;
    size_t min_points;
    Partition *partition; /* of the leaders */
    size_t shared;        /* the clusters of two or more leaders, which are numbered first */

    /* Per cluster. */
    Points *sums;
    double *totals;  /* of `sums` */
    uint32_t *sizes; /* in leaders */
    Curves *curves;
} Pools;

/* Brings the per-cluster fields in step with the partition, which it renumbers. */
void pools_gather(Pools *pools);
void pools_clear(Pools *pools);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pools, pools_clear)

/* Joins clusters that explain each other, until none do. */
void pools_merge(Pools *pools);

/* Moves each member, and each other leader with at least `least_surprise`, to the cluster that
 * explains it best, if any does well enough; else it becomes noise, unless it is alone. Tells
 * whether any moved. */
bool pools_assign(Pools *pools, double least_surprise);
