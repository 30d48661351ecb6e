#include "daemon/cluster/pools.h"

#include <math.h>

#include "daemon/cluster/surprise.h"
#include "daemon/math/parallel.h"

/* The share of its excess that a curve must explain: of a cluster that is merged into it, of a
 * leader that would be a cluster by itself or would outweigh the rest, and of any other leader. */
constexpr double EXPLAINED_TO_MERGE = 0.4;
constexpr double EXPLAINED_TO_JOIN = 0.4;
constexpr double EXPLAINED_TO_JOIN_LOOSE = 0.15;

/* A leader must gain this share of what following the curve would. Else a busy page that barely
 * leans the same way would join, and drown the curve. */
constexpr double IN_STEP = 0.3;

/* Per session. A page that varies by less than a quarter does not get to shape a cluster of
 * quieter ones: they were picked for echoing its noise. */
constexpr double EXCESS_TO_OUTWEIGH = 0.03;

/* A leader with less of a cluster's sessions than this does not move its curve. */
constexpr double NEGLIGIBLE_SHARE = 0.003;

/* In nats. */
constexpr int GAIN_NOISE = 2;
constexpr int GAIN_TO_MERGE = 3;

/* How many leaders' worth the whole site counts for, beside the leaders of a page's own section. */
constexpr double SITE_WEIGHT = 0.3;

void pools_clear(Pools *pools)
{
    g_clear_pointer(&pools->sums, points_free);
    g_clear_pointer(&pools->totals, g_free);
    g_clear_pointer(&pools->sizes, g_free);
    g_clear_pointer(&pools->curves, curves_free);
}

static void add_counts(float *sum, const float *counts, float sign, size_t days)
{
    for (size_t day = 0; day < days; day++)
        sum[day] += sign * counts[day];
}

static void add_leader(Pools *pools, size_t leader, int32_t cluster, int sign)
{
    add_counts(points_row(pools->sums, (size_t)cluster), leaders_counts(pools->leaders, leader),
               (float)sign, pools->sums->width);
    pools->totals[cluster] += sign * pools->leaders->leaders[leader].total;
    pools->sizes[cluster] += (uint32_t)sign;
}

static void number_lone_leaders_last(Pools *pools)
{
    Partition *partition = pools->partition;
    partition_renumber(partition);
    g_autoptr(Groups) groups = groups_new(partition);
    size_t last = partition->cluster_count;
    pools->shared = 0;
    for (size_t cluster = 0; cluster < partition->cluster_count; cluster++) {
        size_t label = groups_size(groups, cluster) > 1 ? pools->shared++ : --last;
        for (size_t i = 0; i < groups_size(groups, cluster); i++)
            partition->labels[groups_points(groups, cluster)[i]] = (int32_t)label;
    }
}

void pools_gather(Pools *pools)
{
    pools_clear(pools);
    number_lone_leaders_last(pools);
    size_t clusters = pools->partition->cluster_count, days = pools->input->day_count;
    pools->sums = points_new(clusters, days);
    pools->totals = g_new0(double, clusters + 1);
    pools->sizes = g_new0(uint32_t, clusters + 1);
    pools->curves = curves_new(pools->baseline, days, clusters);
    for (size_t leader = 0; leader < pools->partition->count; leader++)
        if (pools->partition->labels[leader] != NOISE)
            add_leader(pools, leader, pools->partition->labels[leader], 1);
    for (size_t cluster = 0; cluster < clusters; cluster++)
        curves_set(pools->curves, cluster, points_row(pools->sums, cluster));
}

typedef struct {
    const Pools *pools;
    double *explained; /* [a * clusters + b]: the share of a's excess that b's curve explains */
} Comparison;

static void compare_cluster(size_t cluster, [[maybe_unused]] unsigned worker, void *context)
{
    const Comparison *comparison = context;
    const Pools *pools = comparison->pools;
    size_t clusters = pools->sums->count;
    const float *sum = points_row(pools->sums, cluster);
    double *row = comparison->explained + cluster * clusters;
    double excess = fmax(surprise_excess(sum, pools->baseline, pools->sums->width), GAIN_TO_MERGE);
    curves_fit(pools->curves, sum, 0, clusters, row);
    for (size_t other = 0; other < clusters; other++)
        row[other] = row[other] >= GAIN_TO_MERGE && other != cluster ? row[other] / excess : 0;
}

/* Merges each two clusters that are each other's best match. */
static bool merge_round(Pools *pools)
{
    size_t clusters = pools->sums->count;
    g_autofree double *explained = g_new(double, clusters *clusters + 1);
    parallel_for(clusters, compare_cluster, &(Comparison){pools, explained});
    g_autofree size_t *partners = g_new(size_t, clusters + 1);
    for (size_t a = 0; a < clusters; a++) {
        double best = EXPLAINED_TO_MERGE;
        partners[a] = a;
        for (size_t b = 0; b < clusters; b++) {
            if (explained[a * clusters + b] > best && explained[b * clusters + a] > best) {
                best = fmin(explained[a * clusters + b], explained[b * clusters + a]);
                partners[a] = b;
            }
        }
    }
    bool merged = false;
    for (size_t leader = 0; leader < pools->partition->count; leader++) {
        int32_t *label = &pools->partition->labels[leader];
        if (*label == NOISE)
            continue;
        size_t own = (size_t)*label, partner = partners[own];
        if (partner < own && partners[partner] == own) {
            *label = (int32_t)partner;
            merged = true;
        }
    }
    return merged;
}

void pools_merge(Pools *pools)
{
    while (!(pools->input->stop && *pools->input->stop) && merge_round(pools))
        pools_gather(pools);
}

/* Where the busier leaders of one section have gone. */
typedef struct {
    uint32_t steady;
    GHashTable *clusters; /* a cluster to its number of them; nullptr while there is none */
} Section;

static void free_section(void *pointer)
{
    Section *section = pointer;
    g_clear_pointer(&section->clusters, g_hash_table_unref);
    g_free(section);
}

static Section *section_of(const Pools *pools, GHashTable *sections, size_t leader)
{
    const uint64_t *key = &pools->input->sections[pools->leaders->leaders[leader].path];
    Section *section = g_hash_table_lookup(sections, key);
    if (!section)
        g_hash_table_insert(sections, (void *)key, section = g_new0(Section, 1));
    return section;
}

static unsigned section_count(const Section *section, size_t cluster)
{
    return section->clusters
               ? GPOINTER_TO_UINT(g_hash_table_lookup(section->clusters, GSIZE_TO_POINTER(cluster)))
               : 0;
}

static void section_add(Section *section, int32_t label)
{
    if (label == NOISE) {
        section->steady++;
        return;
    }
    if (!section->clusters)
        section->clusters = g_hash_table_new(nullptr, nullptr);
    g_hash_table_insert(section->clusters, GSIZE_TO_POINTER((size_t)label),
                        GUINT_TO_POINTER(section_count(section, (size_t)label) + 1));
}

static double gain_needed(const Pools *pools, const Leader *leader, size_t cluster)
{
    bool outweighs = leader->total > pools->totals[cluster];
    if (outweighs && leader->excess < EXCESS_TO_OUTWEIGH * leader->total)
        return INFINITY;
    bool substantial = outweighs || leader->family >= pools->min_points;
    return fmax(leader->excess * (substantial ? EXPLAINED_TO_JOIN : EXPLAINED_TO_JOIN_LOOSE),
                IN_STEP * leader->total * curves_strength(pools->curves, cluster));
}

/* The cluster with the best odds against the leader being steady, or NOISE. Before its own counts
 * are seen, a page is expected to do as its section does, and else as the site does. */
static int32_t best_cluster(const Pools *pools, size_t index, const Section *section, double *gains)
{
    const Leader *leader = &pools->leaders->leaders[index];
    /* A leader in company need not try the lone ones: each of those tries its cluster. */
    int32_t own = pools->partition->labels[index];
    size_t clusters =
        own != NOISE && (size_t)own < pools->shared ? pools->shared : pools->sums->count;
    curves_fit(pools->curves, leaders_counts(pools->leaders, index), 0, clusters, gains);
    double dispersion = 1 + DAILY_WOBBLE * leader->total / (double)pools->sums->width;
    double best_odds = 0;
    int32_t best = NOISE;
    for (size_t cluster = 0; cluster < clusters; cluster++) {
        if (pools->sizes[cluster] == 0 ||
            gains[cluster] + GAIN_NOISE < gain_needed(pools, leader, cluster))
            continue;
        double share = (double)pools->sizes[cluster] / (double)pools->leaders->count;
        double odds = gains[cluster] / dispersion +
                      log((section_count(section, cluster) + SITE_WEIGHT * share) /
                          (section->steady + SITE_WEIGHT));
        if (odds > best_odds) {
            best_odds = odds;
            best = (int32_t)cluster;
        }
    }
    return best;
}

static void move_leader(Pools *pools, size_t leader, int32_t cluster, int sign)
{
    if (cluster == NOISE)
        return;
    add_leader(pools, leader, cluster, sign);
    if (pools->leaders->leaders[leader].total > NEGLIGIBLE_SHARE * pools->totals[cluster])
        curves_set(pools->curves, (size_t)cluster, points_row(pools->sums, (size_t)cluster));
}

bool pools_assign(Pools *pools, double least_surprise)
{
    g_autoptr(GHashTable) sections =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, nullptr, free_section);
    g_autofree double *gains = g_new(double, pools->sums->count + 1);
    bool moved = false;
    for (size_t leader = 0; leader < pools->partition->count; leader++) {
        int32_t *label = &pools->partition->labels[leader];
        Section *section = section_of(pools, sections, leader);
        if (*label != NOISE || pools->leaders->leaders[leader].surprise >= least_surprise) {
            /* It is taken out first, so that it is never scored against itself. */
            move_leader(pools, leader, *label, -1);
            int32_t best = best_cluster(pools, leader, section, gains);
            if (best != NOISE || (*label != NOISE && pools->sizes[*label] > 0)) {
                moved |= best != *label;
                *label = best;
            }
            move_leader(pools, leader, *label, 1);
        }
        section_add(section, *label);
    }
    return moved;
}
