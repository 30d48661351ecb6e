/* Paths that share their sessions share their noise too, so they are one witness and not many.
 * Of each such family only the busiest path, its leader, is clustered; the others follow it. */
#pragma once

#include "daemon/cluster/clustering.h"

typedef struct {
    uint32_t path;
    uint32_t family; /* how many paths follow it, itself included */
    double total;    /* its sessions */
    double surprise; /* these two are against the baseline */
    double excess;
} Leader;

typedef struct {
    Leader *leaders; /* busiest first */
    size_t count;
    uint32_t *leader_of; /* per path: an index into `leaders` */
    Points *counts;      /* per path: its sessions by day */
} Leaders;

Leaders *leaders_find(const ClusterInput *input, const double *baseline);
void leaders_free(Leaders *leaders);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Leaders, leaders_free)

static inline const float *leaders_counts(const Leaders *leaders, size_t leader)
{
    return points_row(leaders->counts, leaders->leaders[leader].path);
}
