#include "daemon/cluster/quality.h"

#include <math.h>
#include <string.h>

#include "daemon/math/distance.h"
#include "daemon/math/parallel.h"
#include "daemon/math/random.h"

constexpr int CLUSTERS_AT_ONCE = 64;
constexpr int SAMPLE_SEED = 1;

typedef struct {
    double similarity;
    double pairs;
} Tally;

/* The measured members, listed cluster after cluster. */
typedef struct {
    Points *rows;
    DistanceTable *table;
    Groups *groups;
    size_t cluster_count;
} Members;

/* The partition with all but QUALITY_MAX_MEMBERS of its members turned into noise. */
static Partition *sample_members(const Partition *partition, bool *sampled)
{
    g_autoptr(Groups) all = groups_new(partition);
    size_t count = all->offsets[partition->cluster_count];
    *sampled = count > QUALITY_MAX_MEMBERS;
    if (*sampled)
        random_shuffle(&(Random){SAMPLE_SEED}, all->points, count);
    Partition *sample = partition_new(partition->count);
    for (size_t i = 0; i < MIN(count, QUALITY_MAX_MEMBERS); i++)
        sample->labels[all->points[i]] = partition->labels[all->points[i]];
    partition_renumber(sample);
    return sample;
}

/* Adds to sums[other], for each member of the panel from `start` on, its similarity to the members
 * of `cluster` that come after it. */
static void sum_similarities(const Members *members, size_t cluster, size_t start, double *sums)
{
    size_t end = members->groups->offsets[cluster + 1];
    for (size_t first = MAX(members->groups->offsets[cluster], start); first < end;
         first += DISTANCE_QUERIES) {
        size_t count = MIN(DISTANCE_QUERIES, end - first);
        float squared[DISTANCE_QUERIES][DISTANCE_PANEL];
        distance_block(members->table, start, DISTANCE_PANEL, points_row(members->rows, first),
                       count, INFINITY, (float *)squared);
        for (size_t i = 0; i < count; i++)
            for (size_t other = start; other < MIN(first + i, start + DISTANCE_PANEL); other++)
                sums[other] += expf(-sqrtf(squared[i][other - start]));
    }
}

typedef struct {
    const Members *members;
    size_t first, end; /* clusters */
    double *sums;      /* a row for each, with a column for each member */
} Summing;

static double *sums_of(const Summing *summing, size_t cluster)
{
    return summing->sums + (cluster - summing->first) * summing->members->rows->count;
}

static void sum_panel(size_t panel, unsigned, void *context)
{
    const Summing *summing = context;
    for (size_t cluster = summing->first; cluster < summing->end; cluster++)
        sum_similarities(summing->members, cluster, panel * DISTANCE_PANEL,
                         sums_of(summing, cluster));
}

static void sum_clusters_from(Summing *summing, size_t first)
{
    const Members *members = summing->members;
    summing->first = first;
    summing->end = MIN(first + CLUSTERS_AT_ONCE, members->cluster_count);
    memset(summing->sums, 0, (summing->end - first) * members->rows->count * sizeof(double));
    size_t reach = members->groups->offsets[summing->end];
    parallel_for((reach + DISTANCE_PANEL - 1) / DISTANCE_PANEL, sum_panel, summing);
}

static Tally tally_between(const Groups *groups, const double *sums, size_t cluster, size_t other)
{
    double size = (double)groups_size(groups, cluster);
    Tally tally = {.pairs = other == cluster ? size * (size - 1) / 2
                                             : size * (double)groups_size(groups, other)};
    for (size_t i = groups->offsets[other]; i < groups->offsets[other + 1]; i++)
        tally.similarity += sums[i];
    return tally;
}

static double tally_mean(Tally tally)
{
    return tally.pairs > 0 ? tally.similarity / tally.pairs : NAN;
}

static void measure_members(const Members *members, Quality *quality)
{
    Tally within = {}, between = {};
    g_autofree double *room = g_malloc_n(members->rows->count, CLUSTERS_AT_ONCE * sizeof *room);
    Summing summing = {members, .sums = room};
    for (size_t cluster = 0; cluster < members->cluster_count; cluster++) {
        if (cluster == summing.end)
            sum_clusters_from(&summing, cluster);
        const double *sums = sums_of(&summing, cluster);
        for (size_t other = 0; other <= cluster; other++) {
            Tally tally = tally_between(members->groups, sums, cluster, other);
            Tally *total = other == cluster ? &within : &between;
            total->similarity += tally.similarity;
            total->pairs += tally.pairs;
            /* fmin and fmax pass over NaN. */
            if (other == cluster)
                quality->h_min = fmin(quality->h_min, tally_mean(tally));
            else
                quality->s_max = fmax(quality->s_max, tally_mean(tally));
        }
    }
    quality->h_avg = tally_mean(within);
    quality->s_avg = tally_mean(between);
}

Quality quality_measure(const Points *points, const Partition *partition)
{
    Quality quality = {.h_min = NAN, .s_max = NAN};
    g_autoptr(Partition) sample = sample_members(partition, &quality.sampled);
    g_autoptr(Groups) groups = groups_new(sample);
    g_autoptr(Points) rows =
        points_select(points, groups->points, groups->offsets[sample->cluster_count]);
    g_autoptr(DistanceTable) table =
        distance_table_new(rows->rows, rows->count, rows->width, distance_best_kernel());
    measure_members(&(Members){rows, table, groups, sample->cluster_count}, &quality);
    return quality;
}
