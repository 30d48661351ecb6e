/* Cluster subtrees: the paper's Definitions 6 to 8 and Figure 5. */
#pragma once

#include "daemon/cluster/partition.h"

typedef struct {
    int32_t cluster;
    uint32_t nodes;  /* with the foreign nodes between the members */
    GArray *members; /* uint32_t nodes of the cluster, rising; the first is the root */
} Subtree;

/* The Subtrees of two or more members with an intra similarity of at least `beta`, largest first.
 * No node is a member of two. `parents` holds each node's parent, which precedes it, or -1. */
GArray *subtrees_find(const int32_t *parents, const Partition *partition, double beta);
