/* Stored hits, for code that knows nothing of the database. store/blocks.h makes one. */
#pragma once

#include "store/block.h"

typedef struct BlockSource BlockSource;

struct BlockSource {
    /* The StoredBlocks with hits in `range`, by stream and then in order. Several threads may call
     * it at once. */
    GArray *(*load)(const BlockSource *source, TimeRange range, GError **error);
    void *store;
    int64_t through; /* later blocks are left out */
};
