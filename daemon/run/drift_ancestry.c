#include "daemon/run/drift_ancestry.h"

/* Finds a path's place in the set by its id. */
typedef struct {
    const PathSet *paths;
    GHashTable *by_id;
} PathIndex;

/* The uint32_t places of those ClusterMembers that are in the set. */
static GArray *places_of(const PathIndex *index, const GArray *members)
{
    GArray *places = g_array_new(false, false, sizeof(uint32_t));
    for (guint i = 0; i < members->len; i++) {
        const Path *path =
            g_hash_table_lookup(index->by_id, &g_array_index(members, ClusterMember, i).id);
        if (path)
            g_array_append_vals(places, &(uint32_t){(uint32_t)(path - index->paths->paths)}, 1);
    }
    return places;
}

static int32_t *label_paths(const PathIndex *index, const GArray *records)
{
    int32_t *labels = g_new(int32_t, index->paths->count);
    for (size_t path = 0; path < index->paths->count; path++)
        labels[path] = NO_KIN;
    for (guint i = 0; i < records->len; i++) {
        g_autoptr(GArray) places =
            places_of(index, g_array_index(records, ClusterRecord, i).members);
        for (guint j = 0; j < places->len; j++)
            labels[g_array_index(places, uint32_t, j)] = (int32_t)i;
    }
    return labels;
}

static void ancestor_clear(void *ancestor)
{
    g_array_unref(((Ancestor *)ancestor)->paths);
}

/* Each track has the members of the last run that found it. */
static GArray *load_ancestors(Store *store, const Ancestry *ancestry, const PathIndex *index,
                              GError **error)
{
    g_autoptr(GArray) ancestors = g_array_new(false, false, sizeof(Ancestor));
    g_array_set_clear_func(ancestors, ancestor_clear);
    for (guint i = 0; i < ancestry->tracks->len; i++) {
        const Track *track = &g_array_index(ancestry->tracks, Track, i);
        g_auto(Run) seen = {};
        if (!store_load_run_as_of(store, ancestry->run.settings, track->last_seen, &seen, error))
            return nullptr;
        g_autoptr(GArray) members = store_load_cluster_members(store, seen.id, track->id, error);
        if (!members)
            return nullptr;
        Ancestor ancestor = {places_of(index, members), track->last_seen < ancestry->run.day};
        g_array_append_val(ancestors, ancestor);
    }
    return g_steal_pointer(&ancestors);
}

static Lineage *trace(Store *store, const Ancestry *ancestry, const PathSet *paths,
                      const GArray *records, GError **error)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autofree int64_t *sessions = g_new(int64_t, paths->count);
    for (size_t i = 0; i < paths->count; i++) {
        g_hash_table_insert(by_id, &paths->paths[i].id, &paths->paths[i]);
        sessions[i] = paths->paths[i].sessions;
    }
    PathIndex index = {paths, by_id};
    g_autoptr(GArray) ancestors = load_ancestors(store, ancestry, &index, error);
    g_autofree bool *was_tracked =
        ancestors ? store_load_was_tracked(store, ancestry->run.id, paths, error) : nullptr;
    if (!was_tracked)
        return nullptr;
    g_autofree int32_t *labels = label_paths(&index, records);
    return lineage_trace(&(LineageInput){paths->count, sessions, was_tracked, labels, records->len,
                                         (const Ancestor *)ancestors->data, ancestors->len});
}

Ancestry *ancestry_load(Store *store, const char *settings, Day day, const PathSet *paths,
                        const GArray *records, GError **error)
{
    g_autoptr(Ancestry) ancestry = g_new0(Ancestry, 1);
    if (store_load_run_as_of(store, settings, day, &ancestry->run, error))
        ancestry->tracks = store_load_tracks(store, ancestry->run.id, error);
    if (ancestry->tracks)
        ancestry->lineage = trace(store, ancestry, paths, records, error);
    return ancestry->lineage ? g_steal_pointer(&ancestry) : nullptr;
}

void ancestry_free(Ancestry *ancestry)
{
    if (!ancestry)
        return;
    run_clear(&ancestry->run);
    g_clear_pointer(&ancestry->tracks, g_array_unref);
    lineage_free(ancestry->lineage);
    g_free(ancestry);
}

const Track *ancestry_track(const Ancestry *ancestry, int32_t index)
{
    return index == NO_KIN ? nullptr : &g_array_index(ancestry->tracks, Track, index);
}
