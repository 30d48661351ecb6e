#include "store/clusters.h"

#include "store/cluster_parts.h"
#include "store/id_map.h"
#include "store/query.h"

static GArray *part_new(const ClusterPart *part)
{
    GArray *items = g_array_new(false, false, (guint)part->item_size);
    g_array_set_clear_func(items, part->clear_item);
    return items;
}

static void cluster_clear(void *item)
{
    Cluster *cluster = item;
    g_free(cluster->label);
    g_free(cluster->shape);
}

static void record_clear(void *item)
{
    ClusterRecord *record = item;
    cluster_clear(&record->cluster);
    g_array_unref(record->members);
    g_array_unref(record->curve);
    g_array_unref(record->subtrees);
}

GArray *cluster_records_new(size_t count)
{
    GArray *records = g_array_new(false, false, sizeof(ClusterRecord));
    g_array_set_clear_func(records, record_clear);
    for (size_t i = 0; i < count; i++) {
        ClusterRecord record = {.members = part_new(&CLUSTER_MEMBERS),
                                .curve = part_new(&CLUSTER_CURVE),
                                .subtrees = part_new(&CLUSTER_SUBTREES)};
        g_array_append_val(records, record);
    }
    return records;
}

GArray *store_load_clusters(Store *store, int64_t run, GError **error)
{
    GArray *clusters = g_array_new(false, false, sizeof(Cluster));
    g_array_set_clear_func(clusters, cluster_clear);
    Query *query = query_open(store, "SELECT id, label, shape, size, sessions, subtree_count,"
                                     " first_seen, bot_share"
                                     " FROM clusters WHERE run = ? ORDER BY rank");
    query_bind_int(query, run);
    while (query_next(query)) {
        Cluster cluster = {
            .id = (ClusterId)query_int(query, 0),
            .label = g_strdup(query_text(query, 1)),
            .shape = g_strdup(query_text(query, 2)),
            .size = query_int(query, 3),
            .sessions = query_int(query, 4),
            .subtrees = query_int(query, 5),
            .first_seen = (Day)query_int(query, 6),
            .bot_share = query_real(query, 7),
        };
        g_array_append_val(clusters, cluster);
    }
    return query_finish_array(query, clusters, error);
}

static GArray *load_part(Store *store, const ClusterPart *part, int64_t run, ClusterId cluster,
                         GError **error)
{
    Query *query = query_open(store, part->query);
    query_bind_int(query, run);
    query_bind_int(query, (int64_t)cluster);
    g_autoptr(GBytes) data = query_next(query) ? query_blob(query, 0) : nullptr;
    uint32_t size = data ? (uint32_t)query_int(query, 1) : 0;
    if (!query_finish(query, error))
        return nullptr;

    g_autoptr(GArray) items = part_new(part);
    if (data) {
        Unpacker unpacker;
        unpacker_open(&unpacker, data);
        part->unpack(&unpacker, size, items);
        if (!unpacker_close(&unpacker, "clusters", nullptr, error))
            return nullptr;
    }
    return g_steal_pointer(&items);
}

GArray *store_load_cluster_members(Store *store, int64_t run, ClusterId cluster, GError **error)
{
    return load_part(store, &CLUSTER_MEMBERS, run, cluster, error);
}

GArray *store_load_cluster_curve(Store *store, int64_t run, ClusterId cluster, GError **error)
{
    return load_part(store, &CLUSTER_CURVE, run, cluster, error);
}

GArray *store_load_cluster_subtrees(Store *store, int64_t run, ClusterId cluster, GError **error)
{
    return load_part(store, &CLUSTER_SUBTREES, run, cluster, error);
}

struct Memberships {
    IdMap paths;
    GArray *clusters; /* a ClusterId for each of those */
};

Memberships *store_load_memberships(Store *store, int64_t run, GError **error)
{
    g_autoptr(GArray) clusters = store_load_clusters(store, run, error);
    if (!clusters)
        return nullptr;
    g_autoptr(Memberships) memberships = g_new(Memberships, 1);
    id_map_init(&memberships->paths);
    memberships->clusters = g_array_new(false, false, sizeof(ClusterId));
    for (size_t i = 0; i < clusters->len; i++) {
        ClusterId cluster = g_array_index(clusters, Cluster, i).id;
        g_autoptr(GArray) members = store_load_cluster_members(store, run, cluster, error);
        if (!members)
            return nullptr;
        for (size_t j = 0; j < members->len; j++) {
            PathId path = g_array_index(members, ClusterMember, j).id;
            if (id_map_intern(&memberships->paths, path) == memberships->clusters->len)
                g_array_append_val(memberships->clusters, cluster);
        }
    }
    return g_steal_pointer(&memberships);
}

void memberships_free(Memberships *memberships)
{
    id_map_destroy(&memberships->paths);
    g_array_unref(memberships->clusters);
    g_free(memberships);
}

const ClusterId *memberships_find(const Memberships *memberships, PathId path)
{
    uint32_t number = id_map_find(&memberships->paths, path);
    return number == ID_MAP_ABSENT ? nullptr
                                   : &g_array_index(memberships->clusters, ClusterId, number);
}

static GBytes *pack_part(Packer *packer, const ClusterPart *part, const GArray *items)
{
    part->pack(packer, items);
    return packer_finish(packer);
}

static void insert_record(Query *query, Packer *packer, const ClusterRecord *record)
{
    g_autoptr(GBytes) curve = pack_part(packer, &CLUSTER_CURVE, record->curve);
    g_autoptr(GBytes) subtrees = pack_part(packer, &CLUSTER_SUBTREES, record->subtrees);
    g_autoptr(GBytes) members = pack_part(packer, &CLUSTER_MEMBERS, record->members);
    query_bind_int(query, (int64_t)record->cluster.id);
    query_bind_text(query, record->cluster.label);
    query_bind_text(query, record->cluster.shape);
    query_bind_int(query, record->members->len);
    query_bind_int(query, record->cluster.sessions);
    query_bind_int(query, record->subtrees->len);
    query_bind_int(query, record->cluster.first_seen);
    query_bind_real(query, record->cluster.bot_share);
    query_bind_blob(query, curve);
    query_bind_blob(query, subtrees);
    query_bind_blob(query, members);
    query_run(query);
}

bool store_save_clusters(Store *store, int64_t run, const GArray *records, GError **error)
{
    g_autoptr(Packer) packer = packer_new();
    Query *query =
        query_open(store, "INSERT INTO clusters VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (guint rank = 0; rank < records->len; rank++) {
        query_bind_int(query, run);
        query_bind_int(query, rank);
        insert_record(query, packer, &g_array_index(records, ClusterRecord, rank));
    }
    return query_finish(query, error);
}
