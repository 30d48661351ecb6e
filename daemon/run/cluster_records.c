#include "daemon/run/cluster_records.h"

#include <math.h>

#include "daemon/cluster/label.h"
#include "daemon/cluster/shape.h"
#include "daemon/history/cover.h"
#include "daemon/history/pages.h"
#include "daemon/math/parallel.h"
#include "store/suspects.h"

typedef struct {
    Store *store;
    const History *history;
    const Partition *partition;
    const GArray *screened;
    const atomic_bool *stop;
    Cover **covers;      /* per worker */
    uint32_t *counts;    /* counts[day * cluster_count + cluster] */
    uint32_t *automated; /* the same, of the sessions that are taken for robots */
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
    if (!sequences)
        return false;
    cover_count(count->covers[worker], sequences, count->counts + day * clusters);

    const ScreenedDay *screened = screened_days_find(count->screened, count->history->days[day]);
    if (!screened || !screened->automated)
        return true;
    g_autoptr(Sequences) automated = sequences_decode(screened->automated, error);
    if (automated)
        cover_count(count->covers[worker], automated, count->automated + day * clusters);
    return automated != nullptr;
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

/* A late line can join two sessions after they were screened, hence the MIN. */
static void add_bot_share(ClusterRecord *record, const CurveCount *count, size_t cluster)
{
    double automated = 0, judged = 0;
    for (size_t day = 0; day < count->history->day_count; day++) {
        size_t at = day * count->partition->cluster_count + cluster;
        automated += MIN(count->automated[at], count->counts[at]);
        if (screened_days_find(count->screened, count->history->days[day]))
            judged += count->counts[at];
    }
    record->cluster.bot_share = judged > 0 ? automated / judged : NAN;
}

static void mark_automated(Cluster *cluster)
{
    if (!bot_share_is_automated(cluster->bot_share))
        return;
    g_autofree char *plain = cluster->label;
    cluster->label = g_strconcat(plain, " (probably automated)", nullptr);
}

typedef struct {
    GArray *records;
    const History *history;
    const double *baseline;
} Shaping;

static void add_shape(size_t cluster, unsigned, void *context)
{
    const Shaping *shaping = context;
    const History *history = shaping->history;
    ClusterRecord *record = &g_array_index(shaping->records, ClusterRecord, cluster);
    g_autofree uint32_t *sessions = g_new(uint32_t, history->day_count);
    for (size_t day = 0; day < history->day_count; day++)
        sessions[day] = g_array_index(record->curve, DaySupport, day).sessions;
    record->cluster.shape =
        shape_words(shape_find(history->days, sessions, shaping->baseline, history->day_count));
}

/* Clusters that end at the same pages differ in how they get there, so a label that is taken gives
 * way to the cluster's busiest path. */
static void tell_labels_apart(GArray *records)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < records->len; i++) {
        ClusterRecord *record = &g_array_index(records, ClusterRecord, i);
        if (g_hash_table_contains(taken, record->cluster.label)) {
            GString *path = g_string_new(g_array_index(record->members, ClusterMember, 0).pages);
            g_string_replace(path, " ", " > ", 0);
            g_string_prepend(path, "like ");
            g_free(record->cluster.label);
            record->cluster.label = g_string_free(path, false);
        }
        g_hash_table_add(taken, record->cluster.label);
    }
}

static void add_labels(GArray *records, const PathSet *paths, const Partition *partition)
{
    g_autofree PathEnd *ends = g_new(PathEnd, paths->count);
    for (size_t i = 0; i < paths->count; i++) {
        const Path *path = &paths->paths[i];
        ends[i] = (PathEnd){path->page, page_section(path->page), path->sessions};
    }
    g_autofree char **labels = label_clusters(ends, partition);
    for (size_t i = 0; i < records->len; i++)
        g_array_index(records, ClusterRecord, i).cluster.label = labels[i];
    for (size_t i = 0; i < paths->count; i++)
        g_free(ends[i].section);
    tell_labels_apart(records);
    for (size_t i = 0; i < records->len; i++)
        mark_automated(&g_array_index(records, ClusterRecord, i).cluster);
}

static void add_members(ClusterRecord *record, const PathSet *paths, const uint32_t *members,
                        size_t count)
{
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
    }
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
                              const GArray *screened, const atomic_bool *stop, GError **error)
{
    const Partition *partition = clustering->partition;
    g_autofree uint32_t *counts =
        g_malloc0_n(partition->cluster_count, history->day_count * sizeof *counts);
    g_autofree uint32_t *automated =
        g_malloc0_n(partition->cluster_count, history->day_count * sizeof *automated);
    CurveCount count = {
        store, history, partition, screened, stop, .counts = counts, .automated = automated};
    if (partition->cluster_count > 0 && !count_days(&count, error))
        return nullptr;

    GArray *records = cluster_records_new(partition->cluster_count);
    g_autoptr(Groups) groups = groups_new(partition);
    for (size_t cluster = 0; cluster < records->len; cluster++) {
        ClusterRecord *record = &g_array_index(records, ClusterRecord, cluster);
        add_members(record, history->paths, groups_points(groups, cluster),
                    groups_size(groups, cluster));
        add_curve(record, &count, cluster);
        add_bot_share(record, &count, cluster);
    }
    parallel_for(records->len, add_shape, &(Shaping){records, history, clustering->baseline});
    add_labels(records, history->paths, partition);
    add_subtrees(records, clustering, groups);
    g_array_sort(records, most_sessions_first);
    return records;
}
