#include "store/tracks.h"

#include <stdlib.h>

#include "store/packing.h"
#include "store/query.h"

static void track_clear(void *track)
{
    g_free(((Track *)track)->label);
}

GArray *tracks_new()
{
    GArray *tracks = g_array_new(false, false, sizeof(Track));
    g_array_set_clear_func(tracks, track_clear);
    return tracks;
}

static Track read_track(Query *query)
{
    return (Track){
        .id = (ClusterId)query_int(query, 0),
        .state = (TrackState)query_int(query, 1),
        .label = g_strdup(query_text(query, 2)),
        .size = query_int(query, 3),
        .first_seen = (Day)query_int(query, 4),
        .last_seen = (Day)query_int(query, 5),
        .source = (ClusterId)query_int(query, 6),
        .missed = query_int(query, 7),
        .patience = query_int(query, 8),
        .tell_from = (Day)query_int(query, 9),
        .resize_from = (Day)query_int(query, 10),
        .surge_from = (Day)query_int(query, 11),
        .drop_from = (Day)query_int(query, 12),
    };
}

static void bind_track(Query *query, const Track *track)
{
    query_bind_int(query, (int64_t)track->id);
    query_bind_int(query, track->state);
    query_bind_text(query, track->label);
    query_bind_int(query, track->size);
    query_bind_int(query, track->first_seen);
    query_bind_int(query, track->last_seen);
    query_bind_int(query, (int64_t)track->source);
    query_bind_int(query, track->missed);
    query_bind_int(query, track->patience);
    query_bind_int(query, track->tell_from);
    query_bind_int(query, track->resize_from);
    query_bind_int(query, track->surge_from);
    query_bind_int(query, track->drop_from);
}

GArray *store_load_tracks(Store *store, int64_t run, GError **error)
{
    GArray *tracks = tracks_new();
    Query *query = query_open(store, "SELECT id, state, label, size, first_seen, last_seen, source,"
                                     " missed, patience, tell_from, resize_from, surge_from,"
                                     " drop_from FROM tracks WHERE run = ? ORDER BY rank");
    query_bind_int(query, run);
    while (query_next(query)) {
        Track track = read_track(query);
        g_array_append_val(tracks, track);
    }
    return query_finish_array(query, tracks, error);
}

/* The tracked paths are a count, then a column of the steps between the sorted low halves of their
 * ids: under three bytes a path. Of 50,000 paths, a new one is mistaken once in 85,000 times. */

static int rising(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static GBytes *pack_paths(const PathSet *paths)
{
    g_autofree uint32_t *halves = g_new(uint32_t, paths->count + 1);
    for (size_t i = 0; i < paths->count; i++)
        halves[i] = (uint32_t)paths->paths[i].id;
    qsort(halves, paths->count, sizeof *halves, rising);
    for (size_t i = paths->count; i > 1; i--)
        halves[i - 1] -= halves[i - 2];
    g_autoptr(Packer) packer = packer_new();
    packer_add_number(packer, paths->count);
    packer_add_column32(packer, halves, paths->count);
    return packer_finish(packer);
}

static bool find_paths(GBytes *data, const PathSet *paths, bool *found, GError **error)
{
    Unpacker unpacker;
    unpacker_open(&unpacker, data);
    size_t count = unpacker_count(&unpacker);
    g_autofree uint32_t *halves = unpacker_column32(&unpacker, count);
    for (size_t i = 1; i < count; i++)
        halves[i] += halves[i - 1];
    for (size_t i = 0; i < paths->count && count > 0; i++)
        found[i] = bsearch(&(uint32_t){(uint32_t)paths->paths[i].id}, halves, count, sizeof *halves,
                           rising);
    return unpacker_close(&unpacker, "runs", nullptr, error);
}

bool *store_load_was_tracked(Store *store, int64_t run, const PathSet *paths, GError **error)
{
    Query *query = query_open(store, "SELECT data FROM run_paths WHERE run = ?");
    query_bind_int(query, run);
    g_autoptr(GBytes) data = query_next(query) ? query_blob(query, 0) : nullptr;
    g_autofree bool *found = g_new0(bool, paths->count + 1);
    if (!query_finish(query, error) || (data && !find_paths(data, paths, found, error)))
        return nullptr;
    return g_steal_pointer(&found);
}

static bool save_paths(Store *store, int64_t run, const PathSet *paths, GError **error)
{
    g_autoptr(GBytes) data = pack_paths(paths);
    Query *query = query_open(store, "INSERT INTO run_paths VALUES (?, ?)");
    query_bind_int(query, run);
    query_bind_blob(query, data);
    return query_execute(query, error);
}

bool store_save_tracks(Store *store, int64_t run, const GArray *tracks, const PathSet *paths,
                       GError **error)
{
    Query *query = query_open(
        store, "INSERT INTO tracks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (guint rank = 0; rank < tracks->len; rank++) {
        query_bind_int(query, run);
        query_bind_int(query, rank);
        bind_track(query, &g_array_index(tracks, Track, rank));
        query_run(query);
    }
    return query_finish(query, error) && save_paths(store, run, paths, error);
}
