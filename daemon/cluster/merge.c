/* Clusters keep their numbers until the end, so that a round compares only those that grew. */
#include "daemon/cluster/merge.h"

#include <math.h>
#include <string.h>

#include "daemon/cluster/surprise.h"
#include "daemon/math/parallel.h"

/* The share of a cluster's excess that the curve it is merged into must explain. */
constexpr double EXPLAINED_TO_MERGE = 0.4;
constexpr int GAIN_TO_MERGE = 3; /* in nats */

typedef struct {
    Pools *pools;
    size_t clusters;
    double *excesses;
    double *explained; /* [a * clusters + b]: the share of a's excess that b's curve explains */
    bool *grown;       /* since it was last compared */
    GArray *order;     /* size_t: the clusters that are left, as pools_gather would number them */
    GArray *rows;      /* the same, with the grown ones first */
} Merger;

static bool needs_comparing(const Merger *merger, size_t cluster, size_t curve)
{
    return curve < merger->clusters && merger->pools->sizes[curve] > 0 &&
           (merger->grown[cluster] || merger->grown[curve]);
}

static void set_explained(const Merger *merger, size_t cluster, size_t curve, double gain)
{
    merger->explained[cluster * merger->clusters + curve] =
        gain >= GAIN_TO_MERGE && cluster != curve ? gain / merger->excesses[cluster] : 0;
}

static void compare_cohort(size_t index, unsigned, void *context)
{
    const Merger *merger = context;
    const Pools *pools = merger->pools;
    const size_t *rows = &g_array_index(merger->rows, size_t, index *COHORT_SIZE);
    size_t count = MIN(COHORT_SIZE, merger->rows->len - index * COHORT_SIZE);
    const float *sums[COHORT_SIZE];
    for (size_t i = 0; i < count; i++) {
        sums[i] = points_row(pools->sums, rows[i]);
        if (merger->grown[rows[i]])
            merger->excesses[rows[i]] =
                fmax(surprise_excess(sums[i], pools->baseline, pools->sums->width), GAIN_TO_MERGE);
    }
    g_autoptr(Cohort) cohort = cohort_new(sums, count, pools->sums->width);
    for (size_t first = 0, curves; first < merger->clusters; first += MAX(curves, 1)) {
        for (curves = 0;
             curves < CURVES_AT_ONCE && needs_comparing(merger, rows[0], first + curves);)
            curves++;
        Gains gains[CURVES_AT_ONCE];
        curves_fit(pools->curves, first, curves, cohort, gains);
        for (size_t curve = first; curve < first + curves; curve++)
            for (size_t i = 0; i < count; i++)
                set_explained(merger, rows[i], curve, gains[curve - first][i]);
    }
}

static int grown_first(const void *first, const void *second, void *grown)
{
    return ((bool *)grown)[*(const size_t *)second] - ((bool *)grown)[*(const size_t *)first];
}

/* By their first leaders: those in company rising, then the lone ones falling. */
static void list_clusters(Merger *merger)
{
    const Pools *pools = merger->pools;
    g_autofree bool *listed = g_new0(bool, merger->clusters);
    g_array_set_size(merger->order, 0);
    guint shared = 0;
    for (size_t leader = 0; leader < pools->partition->count; leader++) {
        int32_t label = pools->partition->labels[leader];
        if (label == NOISE || listed[label])
            continue;
        listed[label] = true;
        g_array_insert_vals(merger->order, shared, &(size_t){(size_t)label}, 1);
        shared += pools->sizes[label] > 1;
    }
}

static void compare_grown(Merger *merger)
{
    g_autoptr(GArray) rows = merger->rows = g_array_copy(merger->order);
    g_array_sort_with_data(rows, grown_first, merger->grown);
    parallel_for((rows->len + COHORT_SIZE - 1) / COHORT_SIZE, compare_cohort, merger);
    memset(merger->grown, false, merger->clusters * sizeof(bool));
}

/* Itself, when it has none. */
static size_t best_match(const Merger *merger, size_t a)
{
    double best = EXPLAINED_TO_MERGE;
    size_t match = a;
    for (guint i = 0; i < merger->order->len; i++) {
        size_t b = g_array_index(merger->order, size_t, i);
        const double *there = &merger->explained[a * merger->clusters + b];
        const double *back = &merger->explained[b * merger->clusters + a];
        if (*there > best && *back > best) {
            best = fmin(*there, *back);
            match = b;
        }
    }
    return match;
}

/* Merges each two clusters that are each other's best match. */
static bool merge_round(Merger *merger)
{
    Pools *pools = merger->pools;
    list_clusters(merger);
    compare_grown(merger);
    g_autofree size_t *matches = g_new(size_t, merger->clusters);
    for (size_t cluster = 0; cluster < merger->clusters; cluster++)
        matches[cluster] = pools->sizes[cluster] > 0 ? best_match(merger, cluster) : cluster;

    bool merged = false;
    for (size_t leader = 0; leader < pools->partition->count; leader++) {
        int32_t *label = &pools->partition->labels[leader];
        if (*label == NOISE)
            continue;
        size_t own = (size_t)*label, match = matches[own];
        if (match < own && matches[match] == own) {
            pools_add(pools, leader, own, -1);
            pools_add(pools, leader, match, 1);
            *label = (int32_t)match;
            merged = merger->grown[match] = true;
        }
    }
    for (size_t cluster = 0; cluster < merger->clusters; cluster++)
        if (merger->grown[cluster])
            pools_set_curve(pools, cluster);
    return merged;
}

void merge_pools(Pools *pools)
{
    size_t clusters = pools->sums->count;
    if (clusters < 2)
        return;
    g_autofree double *excesses = g_new(double, clusters);
    g_autofree double *explained = g_malloc_n(clusters, clusters * sizeof *explained);
    g_autofree bool *grown = memset(g_new(bool, clusters), true, clusters * sizeof(bool));
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(size_t));
    Merger merger = {pools, clusters, excesses, explained, grown, .order = order};
    while (!(pools->input->stop && *pools->input->stop) && merge_round(&merger))
        continue;
    pools_gather(pools);
}
