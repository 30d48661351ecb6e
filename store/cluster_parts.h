/* The BLOBs of a stored cluster, for store/clusters.c alone. */
#pragma once

#include "store/clusters.h"
#include "store/packing.h"

typedef struct {
    const char *query; /* selects the BLOB by run and cluster */
    size_t item_size;
    GDestroyNotify clear_item;
    void (*pack)(Packer *packer, const GArray *items);

    /* Fills an empty array, for a cluster of `size` members. */
    void (*unpack)(Unpacker *unpacker, uint32_t size, GArray *items);
} ClusterPart;

extern const ClusterPart CLUSTER_MEMBERS, CLUSTER_CURVE, CLUSTER_SUBTREES;
