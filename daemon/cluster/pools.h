/* Groups of leaders, each with the curve of its pooled sessions. */
#pragma once

#include "daemon/cluster/curves.h"
#include "daemon/cluster/leaders.h"

/* A hash of a set of leaders. What was worked out for a cluster holds while this stays the same. */
typedef uint64_t Roster;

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
    Roster *rosters;
    Curves *curves;
    Roster *curve_rosters; /* when the curve was set */
} Pools;

/* Numbers the clusters of lone leaders last, and sets `shared`. The rest is left out of step. */
void pools_renumber(Pools *pools);

/* Brings the per-cluster fields in step with the partition, which it renumbers. */
void pools_gather(Pools *pools);
void pools_clear(Pools *pools);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pools, pools_clear)

/* With a `sign` of -1, takes the leader out. Neither its label nor the curve changes. */
void pools_add(Pools *pools, size_t leader, size_t cluster, int sign);

void pools_set_curve(Pools *pools, size_t cluster);
