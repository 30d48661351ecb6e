#include "daemon/cluster/trend.h"

#include <math.h>

#include "daemon/cluster/assign.h"
#include "daemon/cluster/evidence.h"
#include "daemon/cluster/merge.h"
#include "daemon/cluster/refine.h"
#include "daemon/math/parallel.h"
#include "daemon/math/series.h"

/* A correlation of 0.85. The seeds must be pure; it is the refinement that makes them whole. */
constexpr double DEFAULT_EPSILON = 0.55;
constexpr double SPLIT_SHARE = 0.85; /* of that radius */
constexpr int DEFAULT_SMOOTHING = 3;
constexpr int DAYS_PER_SMOOTHING = 7;

/* A leader this surprising, in nats, may start a cluster. */
constexpr int SEED_SURPRISE = 1;

/* Clusters are compared pair by pair, so only the most surprising leaders start one alone. */
constexpr int MOST_LONE_LEADERS = 400;

constexpr int MOST_ROUNDS = 6;

/* In nats: a follower is left out when its own counts speak against the cluster this clearly, and
 * bears the cluster out when they speak for it this clearly. */
constexpr int FOLLOWER_DOUBT = 4;
constexpr int FOLLOWER_WITNESS = 1;

void trend_fill_defaults(ClusterOptions *options, size_t day_count)
{
    if (options->epsilon == 0)
        options->epsilon = DEFAULT_EPSILON;
    if (options->smoothing == 0)
        options->smoothing = (int64_t)CLAMP(day_count / DAYS_PER_SMOOTHING, 1, DEFAULT_SMOOTHING);
}

/* Freeman and Tukey's residuals have a variance near 1 at any count. */
static void find_residuals(const uint32_t *counts, const double *baseline, size_t days,
                           double *residuals)
{
    double total = series_sessions(counts, days);
    for (size_t day = 0; day < days; day++)
        residuals[day] = sqrtf((float)counts[day]) + sqrtf((float)counts[day] + 1) -
                         sqrtf((float)(4 * total * baseline[day] + 1));
}

typedef struct {
    const ClusterInput *input;
    const double *baseline;
    size_t smoothing, width;
} Signing;

static void sign_path(size_t path, double *values, const void *context)
{
    const Signing *signing = context;
    size_t days = signing->input->day_count;
    find_residuals(signing->input->counts + path * days, signing->baseline, days, values);
    series_moving_average(values, days, signing->smoothing);
    series_standardise(values, signing->width);
    double scale = 1 / sqrt((double)signing->width);
    for (size_t i = 0; i < signing->width; i++)
        values[i] *= scale;
}

Points *trend_signatures(const ClusterInput *input, const Clustering *clustering)
{
    size_t days = input->day_count, smoothing = (size_t)clustering->options.smoothing;
    Signing signing = {input, clustering->baseline, smoothing, days - smoothing + 1};
    return points_make(input->path_count, signing.width, days, sign_path, &signing);
}

/* DBSCAN, a split at a smaller radius to break chains, and a merge, over the surprising leaders. */
static Partition *find_seeds(const Leaders *leaders, const Points *signatures, Density density)
{
    g_autofree uint32_t *chosen = g_new(uint32_t, leaders->count);
    g_autofree uint32_t *paths = g_new(uint32_t, leaders->count);
    size_t count = 0;
    for (uint32_t i = 0; i < leaders->count; i++) {
        if (leaders->leaders[i].surprise >= SEED_SURPRISE) {
            chosen[count] = i;
            paths[count++] = leaders->leaders[i].path;
        }
    }
    g_autoptr(Points) points = points_select(signatures, paths, count);
    g_autoptr(Partition) dense = dbscan(points, &density, nullptr);
    density.epsilon *= SPLIT_SHARE;
    refine_split(points, &density, dense);
    refine_merge(points, density.epsilon, dense);

    Partition *seeds = partition_new(leaders->count);
    for (size_t i = 0; i < count; i++)
        seeds->labels[chosen[i]] = dense->labels[i];
    partition_renumber(seeds);
    return seeds;
}

static int most_surprising_first(const void *a, const void *b, void *leaders)
{
    double left = ((const Leader *)leaders)[*(const uint32_t *)a].surprise;
    double right = ((const Leader *)leaders)[*(const uint32_t *)b].surprise;
    return (left < right) - (left > right);
}

/* Each surprising leader that has no company starts a cluster. */
static void seed_leftovers(Pools *pools)
{
    Partition *partition = pools->partition;
    const Leader *leaders = pools->leaders->leaders;
    pools_renumber(pools);
    for (size_t i = 0; i < partition->count; i++)
        if (partition->labels[i] >= (int32_t)pools->shared)
            partition->labels[i] = NOISE;
    partition->cluster_count = pools->shared;
    g_autoptr(GArray) leftovers = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t i = 0; i < partition->count; i++)
        if (partition->labels[i] == NOISE && leaders[i].surprise >= SEED_SURPRISE)
            g_array_append_val(leftovers, i);
    g_array_sort_with_data(leftovers, most_surprising_first, (void *)leaders);
    for (guint i = 0; i < leftovers->len && i < MOST_LONE_LEADERS; i++)
        partition->labels[g_array_index(leftovers, uint32_t, i)] =
            (int32_t)partition->cluster_count++;
    pools_gather(pools);
}

static void refine(Pools *pools)
{
    g_autoptr(Fits) fits = fits_new(pools);
    seed_leftovers(pools);
    merge_pools(pools);
    for (int round = 0; round < MOST_ROUNDS && assign_leaders(pools, fits, SEED_SURPRISE);
         round++) {
        seed_leftovers(pools);
        merge_pools(pools);
    }
    evidence_drop_doubtful(pools);
    /* Now the unsurprising leaders may join, after which a member may no longer fit. */
    assign_leaders(pools, fits, -INFINITY);
    pools_gather(pools);
    assign_leaders(pools, fits, INFINITY);
    pools_gather(pools);
    merge_pools(pools);
    evidence_drop_doubtful(pools);
}

typedef struct {
    const Pools *pools;
    Partition *paths;
    const Groups *groups; /* of `paths`, before any was left out */
} Spread;

/* A cluster stands when `min_points` paths bear it out. */
static void check_followers(size_t cluster, unsigned, void *context)
{
    const Spread *spread = context;
    const Points *counts = spread->pools->leaders->counts;
    const uint32_t *paths = groups_points(spread->groups, cluster);
    size_t size = groups_size(spread->groups, cluster), witnesses = 0;
    for (size_t first = 0; first < size; first += COHORT_SIZE) {
        size_t count = MIN(COHORT_SIZE, size - first);
        const float *series[COHORT_SIZE];
        for (size_t i = 0; i < count; i++)
            series[i] = points_row(counts, paths[first + i]);
        g_autoptr(Cohort) cohort = cohort_new(series, count, counts->width);
        Gains gains;
        curves_fit(spread->pools->curves, cluster, 1, cohort, &gains);
        for (size_t i = 0; i < count; i++) {
            if (gains[i] <= -FOLLOWER_DOUBT)
                spread->paths->labels[paths[first + i]] = NOISE;
            witnesses += gains[i] >= FOLLOWER_WITNESS;
        }
    }
    for (size_t i = 0; i < size && witnesses < spread->pools->min_points; i++)
        spread->paths->labels[paths[i]] = NOISE;
}

/* Gives each path its leader's cluster. */
static Partition *spread_to_followers(const Pools *pools)
{
    Partition *paths = partition_new(pools->input->path_count);
    for (size_t path = 0; path < paths->count; path++)
        paths->labels[path] = pools->partition->labels[pools->leaders->leader_of[path]];
    paths->cluster_count = pools->partition->cluster_count;
    g_autoptr(Groups) groups = groups_new(paths);
    parallel_for(paths->cluster_count, check_followers, &(Spread){pools, paths, groups});
    partition_renumber(paths);
    return paths;
}

Partition *trend_group(const ClusterInput *input, const Clustering *clustering,
                       const Points *signatures)
{
    Density density = {clustering->options.epsilon, (size_t)clustering->options.min_points,
                       input->stop};
    g_autoptr(Leaders) leaders = leaders_find(input, clustering->baseline);
    g_autoptr(Partition) partition = find_seeds(leaders, signatures, density);
    g_auto(Pools) pools = {.input = input,
                           .baseline = clustering->baseline,
                           .leaders = leaders,
                           .min_points = density.min_points,
                           .partition = partition};
    refine(&pools);
    return spread_to_followers(&pools);
}
