#include "store/streams.h"

#include "store/blocks.h"
#include "store/query.h"

static Bookmark read_bookmark(Query *query)
{
    Bookmark bookmark = {
        .id = query_int(query, 0),
        .stream = query_int(query, 1),
        .superseded = query_int(query, 2),
        .position = query_int(query, 3),
        .prefix_hash = (uint64_t)query_int(query, 4),
        .head_hash = (uint64_t)query_int(query, 5),
        .tail_hash = (uint64_t)query_int(query, 6),
        .live_inode = (uint64_t)query_int(query, 7),
        .archive_stamp = (uint64_t)query_int(query, 8),
        .open_line = query_int(query, 9),
        .has_gaps = query_int(query, 11),
    };
    if (!query_is_null(query, 10))
        g_strlcpy(bookmark.open_outcome, query_text(query, 10), sizeof bookmark.open_outcome);
    return bookmark;
}

GArray *store_load_bookmarks(Store *store, uint64_t prefix_hash, GError **error)
{
    g_autoptr(GArray) bookmarks = g_array_new(false, false, sizeof(Bookmark));
    Query *query =
        query_open(store, "SELECT id, stream, superseded, position, prefix_hash, head_hash,"
                          " tail_hash, live_inode, archive_stamp, open_line, open_outcome, has_gaps"
                          " FROM bookmarks WHERE prefix_hash = ?"
                          " ORDER BY position, superseded DESC, id");
    query_bind_int(query, (int64_t)prefix_hash);
    while (query_next(query)) {
        Bookmark bookmark = read_bookmark(query);
        g_array_append_val(bookmarks, bookmark);
    }
    return query_finish(query, error) ? g_steal_pointer(&bookmarks) : nullptr;
}

static char *load_text(Store *store, const char *sql, int64_t bookmark, GError **error)
{
    Query *query = query_open(store, sql);
    query_bind_int(query, bookmark);
    g_autofree char *text = g_strdup(query_next(query) ? query_text(query, 0) : "");
    return query_finish(query, error) ? g_steal_pointer(&text) : nullptr;
}

char *store_bookmark_settings(Store *store, int64_t bookmark, GError **error)
{
    return load_text(store, "SELECT parse_settings FROM bookmarks WHERE id = ?", bookmark, error);
}

char *store_bookmark_header(Store *store, int64_t bookmark, GError **error)
{
    return load_text(store, "SELECT header FROM bookmarks WHERE id = ?", bookmark, error);
}

static bool load_stream(Store *store, const char *sql, int64_t key, Stream *stream, GError **error)
{
    Query *query = query_open(store, sql);
    query_bind_int(query, key);
    *stream = (Stream){};
    if (query_next(query))
        *stream = (Stream){query_int(query, 0), query_int(query, 1), query_int(query, 2)};
    return query_finish(query, error);
}

#define SELECT_STREAM                                                                              \
    "SELECT id, joined, last_time FROM streams LEFT JOIN stream_spans ON stream = id"

bool store_load_stream(Store *store, int64_t id, Stream *stream, GError **error)
{
    return load_stream(store, SELECT_STREAM " WHERE id = ?", id, stream, error);
}

bool store_load_newest_stream(Store *store, int64_t source, Stream *stream, GError **error)
{
    return load_stream(store, SELECT_STREAM " WHERE source = ? ORDER BY id DESC LIMIT 1", source,
                       stream, error);
}

bool store_add_stream(Store *store, int64_t source, int64_t *stream, GError **error)
{
    Query *query = query_open(store, "INSERT INTO streams (source) VALUES (?)");
    query_bind_int(query, source);
    query_run(query);
    *stream = query_inserted_id(query);
    return query_finish(query, error);
}

bool store_mark_joined(Store *store, int64_t stream, GError **error)
{
    Query *query = query_open(store, "UPDATE streams SET joined = 1 WHERE id = ?");
    query_bind_int(query, stream);
    return query_execute(query, error);
}

bool store_save_bookmark(Store *store, Bookmark *bookmark, const char *parse_settings,
                         const char *header, GError **error)
{
    Query *query = query_open(
        store, "REPLACE INTO bookmarks (id, stream, superseded, position, prefix_hash, head_hash,"
               " tail_hash, live_inode, archive_stamp, open_line, open_outcome, parse_settings,"
               " header, has_gaps)"
               " VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, nullif(?, ''), ?, ?, ?)");
    query_bind_int(query, bookmark->id);
    query_bind_int(query, bookmark->stream);
    query_bind_int(query, bookmark->superseded);
    query_bind_int(query, bookmark->position);
    query_bind_int(query, (int64_t)bookmark->prefix_hash);
    query_bind_int(query, (int64_t)bookmark->head_hash);
    query_bind_int(query, (int64_t)bookmark->tail_hash);
    query_bind_int(query, (int64_t)bookmark->live_inode);
    query_bind_int(query, (int64_t)bookmark->archive_stamp);
    query_bind_int(query, bookmark->open_line);
    query_bind_text(query, bookmark->open_outcome);
    query_bind_text(query, parse_settings);
    query_bind_text(query, header);
    query_bind_int(query, bookmark->has_gaps);
    query_run(query);
    bookmark->id = query_inserted_id(query);
    return query_finish(query, error);
}

bool store_close_other_lines(Store *store, const Bookmark *bookmark, GError **error)
{
    Query *query = query_open(store, "UPDATE bookmarks SET open_outcome = NULL"
                                     " WHERE stream = ? AND id <> ? AND open_outcome = ?");
    query_bind_int(query, bookmark->stream);
    query_bind_int(query, bookmark->id);
    query_bind_text(query, OUTCOME_PARSED);
    return query_execute(query, error);
}

bool store_drop_last_hit(Store *store, int64_t stream, GError **error)
{
    Query *query = query_open(store, "DELETE FROM blocks WHERE id ="
                                     " (SELECT max(id) FROM blocks WHERE stream = ?)"
                                     " RETURNING data");
    query_bind_int(query, stream);
    g_autoptr(GBytes) data = nullptr;
    while (query_next(query))
        data = query_blob(query, 0);
    if (!query_finish(query, error))
        return false;
    if (!data)
        return true;

    g_autoptr(Block) block = block_decode(data, error);
    if (!block)
        return false;
    if (block->hit_count <= 1)
        return true;
    block->hit_count--;
    g_autoptr(EncodedBlock) shorter = block_concatenate(&block, 1);
    return store_add_block(store, stream, shorter, error);
}
