#include "store/blocks.h"

#include <stdlib.h>

#include "store/connection.h"
#include "store/day.h"
#include "store/query.h"

/* Small blocks are joined up to this many hits; a block past half of it is left alone. */
constexpr int JOINED_HITS = 16384;

static bool add_ranges(Store *store, int64_t id, const GArray *ranges, GError **error)
{
    Query *query = query_open(store, "INSERT INTO block_ranges VALUES (?, ?, ?)");
    for (guint i = 0; i < ranges->len; i++) {
        query_bind_int(query, id);
        query_bind_int(query, g_array_index(ranges, TimeRange, i).first);
        query_bind_int(query, g_array_index(ranges, TimeRange, i).last);
        query_run(query);
    }
    return query_finish(query, error);
}

/* With `id` 0 the block gets a new one. */
static bool insert_block(Store *store, int64_t id, int64_t stream, const EncodedBlock *block,
                         GError **error)
{
    Query *query = query_open(store, "INSERT INTO blocks VALUES (nullif(?, 0), ?, ?, ?)");
    query_bind_int(query, id);
    query_bind_int(query, stream);
    query_bind_int(query, block->hit_count);
    query_bind_blob(query, block->data);
    query_run(query);
    id = query_inserted_id(query);
    return query_finish(query, error) && add_ranges(store, id, block->ranges, error);
}

bool store_add_block(Store *store, int64_t stream, const EncodedBlock *block, GError **error)
{
    if (!connection_check_room(store, error))
        return false;
    Query *query = query_open(store, "INSERT INTO stream_spans VALUES (?, ?, ?) "
                                     "ON CONFLICT DO UPDATE SET "
                                     "  first_time = min(first_time, excluded.first_time), "
                                     "  last_time = max(last_time, excluded.last_time)");
    query_bind_int(query, stream);
    query_bind_int(query, g_array_index(block->ranges, TimeRange, 0).first);
    query_bind_int(query, g_array_index(block->ranges, TimeRange, block->ranges->len - 1).last);
    return query_execute(query, error) && insert_block(store, 0, stream, block, error);
}

bool store_replace_block(Store *store, int64_t id, int64_t stream, const EncodedBlock *block,
                         GError **error)
{
    Query *query = query_open(store, "DELETE FROM blocks WHERE id = ?");
    query_bind_int(query, id);
    return query_execute(query, error) && (!block || insert_block(store, id, stream, block, error));
}

bool store_newest_block(Store *store, int64_t *id, GError **error)
{
    return connection_ask(store, "SELECT max(id) FROM blocks", id, error);
}

GArray *store_block_ranges(Store *store, int64_t after, int64_t through, GError **error)
{
    Query *query = query_open(
        store, "SELECT first_time, last_time FROM block_ranges WHERE block > ? AND block <= ? "
               "UNION ALL SELECT first_time, last_time FROM stale_ranges");
    query_bind_int(query, after);
    query_bind_int(query, through);
    GArray *ranges = g_array_new(false, false, sizeof(TimeRange));
    while (query_next(query)) {
        TimeRange range = {query_int(query, 0), query_int(query, 1)};
        g_array_append_val(ranges, range);
    }
    return query_finish_array(query, ranges, error);
}

static void clear_stored_block(void *block)
{
    g_bytes_unref(((StoredBlock *)block)->data);
}

static int compare_places(const void *a, const void *b)
{
    const StoredBlock *left = a, *right = b;
    if (left->stream != right->stream)
        return left->stream < right->stream ? -1 : 1;
    return (left->id > right->id) - (left->id < right->id);
}

/* A block that was joined with others, or lost hits, keeps its id. */
static GBytes *share_data(const GArray *earlier, const StoredBlock *block)
{
    const StoredBlock *same =
        earlier && earlier->len > 0
            ? bsearch(block, earlier->data, earlier->len, sizeof *block, compare_places)
            : nullptr;
    return same && same->data && same->hit_count == block->hit_count ? g_bytes_ref(same->data)
                                                                     : nullptr;
}

GArray *store_load_more_blocks(Store *store, TimeRange range, int64_t through,
                               const GArray *earlier, GError **error)
{
    /* The ids are put in order first, so that no BLOB passes through the sorter. */
    Query *list = query_open(store, "SELECT id, stream, first_time, last_time, hits "
                                    "FROM blocks JOIN stream_spans USING (stream) WHERE id IN ("
                                    "  SELECT block FROM block_ranges "
                                    "  WHERE first_time BETWEEN ? AND ? AND last_time >= ? "
                                    "    AND +block <= ?) "
                                    "ORDER BY +stream, id");
    query_bind_int(list, range.first - SECONDS_PER_DAY);
    query_bind_int(list, range.last);
    query_bind_int(list, range.first);
    query_bind_int(list, through);
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(StoredBlock));
    g_array_set_clear_func(blocks, clear_stored_block);
    Query *content = query_open(store, "SELECT data FROM blocks WHERE id = ?");
    while (query_next(list)) {
        StoredBlock block = {.id = query_int(list, 0),
                             .stream = query_int(list, 1),
                             .stream_span = {query_int(list, 2), query_int(list, 3)},
                             .hit_count = (uint32_t)query_int(list, 4)};
        query_bind_int(content, block.id);
        block.data = share_data(earlier, &block);
        if (!block.data && query_next(content))
            block.data = query_blob(content, 0);
        g_array_append_val(blocks, block);
        query_rewind(content);
    }
    bool ok = query_finish(content, error);
    return query_finish(list, ok ? error : nullptr) && ok ? g_steal_pointer(&blocks) : nullptr;
}

GArray *store_load_blocks(Store *store, TimeRange range, int64_t through, GError **error)
{
    return store_load_more_blocks(store, range, through, nullptr, error);
}

static GArray *load_from_source(const BlockSource *source, TimeRange range, GError **error)
{
    return store_load_blocks(source->store, range, source->through, error);
}

BlockSource store_block_source(Store *store, int64_t through)
{
    return (BlockSource){load_from_source, store, through};
}

/* Neighbouring small blocks of one stream. */
typedef struct {
    int64_t stream;
    int64_t first_id;
    int64_t last_id;
    int64_t hits;
    int64_t blocks;
} BlockRun;

static void end_run(GArray *runs, BlockRun *run)
{
    if (run->blocks > 1)
        g_array_append_val(runs, *run);
    *run = (BlockRun){};
}

static GArray *find_runs(Store *store, int64_t through, GError **error)
{
    Query *query = query_open(store, "SELECT stream, id, hits FROM blocks INDEXED BY "
                                     "blocks_by_stream WHERE id <= ? ORDER BY stream, id");
    query_bind_int(query, through);
    GArray *runs = g_array_new(false, false, sizeof(BlockRun));
    BlockRun run = {};
    while (query_next(query)) {
        int64_t stream = query_int(query, 0), id = query_int(query, 1), hits = query_int(query, 2);
        bool small = hits <= JOINED_HITS / 2;
        if (!small || stream != run.stream || run.hits + hits > JOINED_HITS)
            end_run(runs, &run);
        if (small)
            run = (BlockRun){stream, run.blocks ? run.first_id : id, id, run.hits + hits,
                             run.blocks + 1};
    }
    end_run(runs, &run);
    return query_finish_array(query, runs, error);
}

static Query *open_on_run(Store *store, const char *sql, const BlockRun *run)
{
    Query *query = query_open(store, sql);
    query_bind_int(query, run->stream);
    query_bind_int(query, run->first_id);
    query_bind_int(query, run->last_id);
    return query;
}

/* The joined block takes the last id of its run, which keeps the stream's order and makes no day
 * stale. */
static bool join_run(Store *store, void *context, GError **error)
{
    const BlockRun *run = context;
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func((GDestroyNotify)block_free);
    Query *query = open_on_run(
        store, "SELECT data FROM blocks WHERE stream = ? AND id BETWEEN ? AND ? ORDER BY id", run);
    while (query_next(query)) {
        g_autoptr(GBytes) data = query_blob(query, 0);
        Block *block = block_decode(data, error);
        if (!block) {
            query_finish(query, nullptr);
            return false;
        }
        g_ptr_array_add(blocks, block);
    }
    if (!query_finish(query, error))
        return false;
    if (blocks->len == 0)
        return true; /* the stream was deleted meanwhile */
    g_autoptr(EncodedBlock) joined = block_concatenate((Block **)blocks->pdata, blocks->len);
    query = open_on_run(store, "DELETE FROM blocks WHERE stream = ? AND id BETWEEN ? AND ?", run);
    return query_execute(query, error) &&
           insert_block(store, run->last_id, run->stream, joined, error);
}

bool store_compact_blocks(Store *store, int64_t through, GError **error)
{
    g_autoptr(GArray) runs = find_runs(store, through, error);
    for (guint i = 0; runs && i < runs->len; i++)
        if (!store_write(store, STORE_LAZY, join_run, &g_array_index(runs, BlockRun, i), error))
            return false;
    return runs != nullptr;
}
