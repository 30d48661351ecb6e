/* Which cluster each point is in. */
#pragma once

#include <glib.h>
#include <stdint.h>

constexpr int NOISE = -1;

/* Clusters are numbered from 0 in the order of their first points, so equal partitions have equal
 * labels. */
typedef struct {
    int32_t *labels;
    size_t count;
    size_t cluster_count;
} Partition;

/* All noise. */
Partition *partition_new(size_t count);
void partition_free(Partition *partition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Partition, partition_free)

/* Restores the numbering and cluster_count after labels were set to any values below `count`. */
void partition_renumber(Partition *partition);

/* The points listed by cluster: cluster c is points[offsets[c]] up to points[offsets[c + 1]], in
 * rising order. Noise is left out. */
typedef struct {
    uint32_t *points;
    size_t *offsets;
} Groups;

Groups *groups_new(const Partition *partition);
void groups_free(Groups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Groups, groups_free)

static inline size_t groups_size(const Groups *groups, size_t cluster)
{
    return groups->offsets[cluster + 1] - groups->offsets[cluster];
}

static inline const uint32_t *groups_points(const Groups *groups, size_t cluster)
{
    return groups->points + groups->offsets[cluster];
}
