/* The stored hits. */
#pragma once

#include "store/block_source.h"
#include "store/store.h"

/* Appends a block to a stream, within store_write. A stream's blocks must come in log order.
 * It fails on a disk that is nearly full, so that there is room to count what is stored. */
bool store_add_block(Store *store, int64_t stream, const EncodedBlock *block, GError **error);

/* Gives a block other hits in the same place of its stream, or with nullptr deletes it. No day
 * becomes stale by this. */
bool store_replace_block(Store *store, int64_t id, int64_t stream, const EncodedBlock *block,
                         GError **error);

/* The id of the newest block, or 0. Ids only rise. */
bool store_newest_block(Store *store, int64_t *id, GError **error);

/* The TimeRanges of the blocks with `after` < id <= `through`, and those in which hits were
 * deleted since the last roll-up. */
GArray *store_block_ranges(Store *store, int64_t after, int64_t through, GError **error);

/* The StoredBlocks with id <= `through` that have hits in `range`, by stream and then in order. */
GArray *store_load_blocks(Store *store, TimeRange range, int64_t through, GError **error);

/* The same, sharing the data of the blocks that `earlier`, a result of either or nullptr, has too.
 */
GArray *store_load_more_blocks(Store *store, TimeRange range, int64_t through,
                               const GArray *earlier, GError **error);

/* Loads as store_load_blocks does, for as long as `store` is open. */
BlockSource store_block_source(Store *store, int64_t through);

/* Joins runs of small blocks with id <= `through`, in transactions of its own. */
bool store_compact_blocks(Store *store, int64_t through, GError **error);
