#include "daemon/cluster/refine.h"

#include <math.h>

#include "daemon/math/distance.h"

constexpr int SEARCH_BATCH =
    16; /* centroids that look for their partners in one pass over the table */

void refine_split(const Points *points, const Density *density, Partition *partition)
{
    g_autoptr(Groups) groups = groups_new(partition);
    int32_t next_label = 0;
    for (size_t cluster = 0; cluster < partition->cluster_count; cluster++) {
        const uint32_t *members = groups_points(groups, cluster);
        g_autoptr(Points) inside = points_select(points, members, groups_size(groups, cluster));
        g_autoptr(Partition) parts = dbscan(inside, density, nullptr);
        for (size_t i = 0; i < parts->count; i++)
            partition->labels[members[i]] =
                parts->labels[i] == NOISE ? NOISE : next_label + parts->labels[i];
        next_label += (int32_t)parts->cluster_count;
    }
    partition_renumber(partition);
}

typedef struct {
    size_t size;      /* 0 once it is merged into another */
    size_t partner;   /* the nearest other centroid; once merged, the one that it went into */
    float squared;    /* the distance to the partner, or INFINITY when none is near enough */
    size_t search_at; /* this and the next count merges: a partner that moved since the search */
    size_t moved_at;  /* makes `squared` a mere lower bound */
} Centroid;

typedef struct {
    Points *rows;
    DistanceTable *table;
    Centroid *centroids;
    float limit;
    float *squared; /* SEARCH_BATCH rows of distances */
    size_t merges;
} Merger;

static void place_centroids(Merger *merger, const Points *points, const Partition *partition)
{
    g_autoptr(Groups) groups = groups_new(partition);
    for (size_t cluster = 0; cluster < partition->cluster_count; cluster++) {
        size_t size = merger->centroids[cluster].size = groups_size(groups, cluster);
        g_autofree double *sums = g_new0(double, points->width);
        for (size_t i = 0; i < size; i++) {
            const float *row = points_row(points, groups_points(groups, cluster)[i]);
            for (size_t column = 0; column < points->width; column++)
                sums[column] += row[column];
        }
        for (size_t column = 0; column < points->width; column++)
            points_row(merger->rows, cluster)[column] = (float)(sums[column] / (double)size);
    }
}

static void find_partners(Merger *merger, size_t first, size_t count)
{
    size_t total = merger->rows->count;
    distance_block(merger->table, 0, total, points_row(merger->rows, first), count, merger->limit,
                   merger->squared);
    for (size_t self = first; self < first + count; self++) {
        const float *squared = merger->squared + (self - first) * total;
        Centroid *centroid = &merger->centroids[self];
        centroid->squared = INFINITY;
        centroid->search_at = merger->merges;
        for (size_t other = 0; other < total; other++) {
            if (squared[other] < merger->limit && squared[other] < centroid->squared &&
                other != self && merger->centroids[other].size > 0) {
                centroid->squared = squared[other];
                centroid->partner = other;
            }
        }
    }
}

/* The lower of the two takes in the other. */
static void join(Merger *merger, size_t lower, size_t upper)
{
    Centroid *kept = &merger->centroids[lower], *gone = &merger->centroids[upper];
    float *row = points_row(merger->rows, lower);
    double share = (double)gone->size / (double)(kept->size + gone->size);
    for (size_t column = 0; column < merger->rows->width; column++)
        row[column] += (float)(share * (points_row(merger->rows, upper)[column] - row[column]));
    distance_table_set(merger->table, lower, row);

    kept->size += gone->size;
    kept->moved_at = ++merger->merges;
    *gone = (Centroid){.partner = lower, .squared = INFINITY, .moved_at = merger->merges};
    find_partners(merger, lower, 1);
}

/* Merges the nearest pair, or renews what is known of it. False when no pair is left. */
static bool merge_step(Merger *merger)
{
    size_t best = 0;
    for (size_t i = 1; i < merger->rows->count; i++)
        if (merger->centroids[i].squared < merger->centroids[best].squared)
            best = i;
    const Centroid *centroid = &merger->centroids[best];
    if (isinf(centroid->squared))
        return false;
    if (merger->centroids[centroid->partner].moved_at > centroid->search_at)
        find_partners(merger, best, 1);
    else
        join(merger, MIN(best, centroid->partner), MAX(best, centroid->partner));
    return true;
}

static void relabel(const Centroid *centroids, Partition *partition)
{
    g_autofree int32_t *labels = g_new(int32_t, partition->cluster_count);
    for (size_t i = 0; i < partition->cluster_count; i++)
        labels[i] = centroids[i].size > 0 ? (int32_t)i : labels[centroids[i].partner];
    for (size_t i = 0; i < partition->count; i++)
        if (partition->labels[i] != NOISE)
            partition->labels[i] = labels[partition->labels[i]];
    partition_renumber(partition);
}

void refine_merge(const Points *points, double distance, Partition *partition)
{
    size_t count = partition->cluster_count;
    if (count < 2)
        return;
    g_autoptr(Points) rows = points_new(count, points->width);
    g_autofree Centroid *centroids = g_new0(Centroid, count);
    g_autofree float *squared = g_malloc_n(count, SEARCH_BATCH * sizeof(float));
    Merger merger = {.rows = rows,
                     .centroids = centroids,
                     .limit = (float)(distance * distance),
                     .squared = squared};
    place_centroids(&merger, points, partition);
    g_autoptr(DistanceTable) table =
        distance_table_new(rows->rows, count, rows->width, distance_best_kernel());
    merger.table = table;

    for (size_t first = 0; first < count; first += SEARCH_BATCH)
        find_partners(&merger, first, MIN(SEARCH_BATCH, count - first));
    while (merge_step(&merger))
        continue;
    relabel(centroids, partition);
}

void refine_until_repeat(const Points *points, const Density *density, Partition *partition)
{
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, nullptr);
    size_t size = partition->count * sizeof *partition->labels;
    while (g_hash_table_add(seen, g_bytes_new(partition->labels, size))) {
        refine_split(points, density, partition);
        if (density->stop && *density->stop)
            return;
        refine_merge(points, 2 * density->epsilon, partition);
    }
}
