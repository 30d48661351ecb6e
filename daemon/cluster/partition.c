#include "daemon/cluster/partition.h"

Partition *partition_new(size_t count)
{
    Partition *partition = g_new(Partition, 1);
    *partition = (Partition){g_new(int32_t, count), count, 0};
    for (size_t i = 0; i < count; i++)
        partition->labels[i] = NOISE;
    return partition;
}

void partition_free(Partition *partition)
{
    if (!partition)
        return;
    g_free(partition->labels);
    g_free(partition);
}

void partition_renumber(Partition *partition)
{
    g_autoptr(Partition) renamed = partition_new(partition->count);
    partition->cluster_count = 0;
    for (size_t i = 0; i < partition->count; i++) {
        int32_t old = partition->labels[i];
        if (old == NOISE)
            continue;
        if (renamed->labels[old] == NOISE)
            renamed->labels[old] = (int32_t)partition->cluster_count++;
        partition->labels[i] = renamed->labels[old];
    }
}

Groups *groups_new(const Partition *partition)
{
    size_t *offsets = g_new0(size_t, partition->cluster_count + 1);
    for (size_t i = 0; i < partition->count; i++)
        if (partition->labels[i] != NOISE)
            offsets[partition->labels[i]]++;
    for (size_t cluster = 0; cluster < partition->cluster_count; cluster++)
        offsets[cluster + 1] += offsets[cluster];

    /* Filling from the back turns each cluster's end into its start. */
    Groups *groups = g_new(Groups, 1);
    *groups = (Groups){g_new(uint32_t, partition->count), offsets};
    for (size_t i = partition->count; i-- > 0;)
        if (partition->labels[i] != NOISE)
            groups->points[--offsets[partition->labels[i]]] = (uint32_t)i;
    return groups;
}

void groups_free(Groups *groups)
{
    if (!groups)
        return;
    g_free(groups->points);
    g_free(groups->offsets);
    g_free(groups);
}
