#include "daemon/cluster_records.h"

#include <math.h>

#include "daemon/cluster/label.h"
#include "daemon/history/cover.h"
#include "daemon/math/parallel.h"

typedef struct {
    Store *store;
    const History *history;
    const Partition *partition;
    const atomic_bool *stop;
    Cover **covers;   /* per worker */
    uint32_t *counts; /* counts[day * cluster_count + cluster] */
} CurveCount;

static bool count_day(size_t day, unsigned worker, void *context, GError **error)
{
    const CurveCount *count = context;
    size_t clusters = count->partition->cluster_count;
    if (count->stop && *count->stop)
        return true;
    if (!count->covers[worker])
        count->covers[worker] =
            cover_new(count->history->paths, count->partition->labels, clusters);
    g_autoptr(Sequences) sequences =
        store_load_sequences(count->store, count->history->days[day], error);
    if (sequences)
        cover_count(count->covers[worker], sequences, count->counts + day * clusters);
    return sequences != NULL;
}

static bool count_days(CurveCount *count, GError **error)
{
    unsigned workers = parallel_workers();
    count->covers = g_new0(Cover *, workers);
    bool counted = parallel_try(count->history->day_count, count_day, count, error);
    for (unsigned i = 0; i < workers; i++)
        cover_free(count->covers[i]);
    g_free(count->covers);
    return counted;
}

static void add_curve(ClusterRecord *record, const CurveCount *count, size_t cluster)
{
    const History *history = count->history;
    for (size_t day = 0; day < history->day_count; day++) {
        uint32_t sessions = count->counts[day * count->partition->cluster_count + cluster];
        DaySupport support = {history->days[day], sessions, history->group_sizes[day]};
        g_array_append_val(record->curve, support);
        record->cluster.sessions += sessions;
    }
}

static void add_members(ClusterRecord *record, const PathSet *paths, const uint32_t *members,
                        size_t count)
{
    g_autofree const char **last_pages = g_new(const char *, count);
    g_autofree int64_t *sessions = g_new(int64_t, count);
    for (size_t i = 0; i < count; i++) {
        const Path *path = &paths->paths[members[i]];
        ClusterMember member = {
            .id = path->id,
            .pages = path_set_pages(paths, members[i]),
            .starts = path->starts,
            .sessions = path->sessions,
            .degree_of_dynamic = path->degree_of_dynamic,
        };
        g_array_append_val(record->members, member);
        last_pages[i] = path->page;
        sessions[i] = path->sessions;
    }
    record->cluster.label = label_from_sections(last_pages, sessions, count);
    record->cluster.bot_share = NAN;
}

static void add_subtrees(GArray *records, const Clustering *clustering, const Groups *groups)
{
    g_autofree uint32_t *member_index = g_new0(uint32_t, clustering->partition->count);
    for (size_t cluster = 0; cluster < records->len; cluster++)
        for (uint32_t i = 0; i < groups_size(groups, cluster); i++)
            member_index[groups_points(groups, cluster)[i]] = i;

    for (size_t i = 0; i < clustering->subtrees->len; i++) {
        const Subtree *found = &g_array_index(clustering->subtrees, Subtree, i);
        const uint32_t *nodes = &g_array_index(found->members, uint32_t, 0);
        ClusterSubtree subtree = {member_index[nodes[0]], found->nodes,
                                  g_array_new(false, false, sizeof(uint32_t))};
        for (size_t j = 0; j < found->members->len; j++)
            g_array_append_val(subtree.members, member_index[nodes[j]]);
        g_array_append_val(g_array_index(records, ClusterRecord, found->cluster).subtrees, subtree);
    }
}

static int most_sessions_first(const void *first, const void *second)
{
    const ClusterRecord *a = first, *b = second;
    return (a->cluster.sessions < b->cluster.sessions) -
           (a->cluster.sessions > b->cluster.sessions);
}

GArray *cluster_records_build(Store *store, const History *history, const Clustering *clustering,
                              const atomic_bool *stop, GError **error)
{
    const Partition *partition = clustering->partition;
    g_autofree uint32_t *counts =
        g_malloc0_n(partition->cluster_count, history->day_count * sizeof *counts);
    CurveCount count = {store, history, partition, stop, .counts = counts};
    if (partition->cluster_count > 0 && !count_days(&count, error))
        return NULL;

    GArray *records = cluster_records_new(partition->cluster_count);
    g_autoptr(Groups) groups = groups_new(partition);
    for (size_t cluster = 0; cluster < records->len; cluster++) {
        ClusterRecord *record = &g_array_index(records, ClusterRecord, cluster);
        add_members(record, history->paths, groups_points(groups, cluster),
                    groups_size(groups, cluster));
        add_curve(record, &count, cluster);
    }
    add_subtrees(records, clustering, groups);
    g_array_sort(records, most_sessions_first);
    return records;
}
