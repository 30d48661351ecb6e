#include "daemon/cluster/pools.h"

#include "daemon/math/parallel.h"
#include "daemon/math/random.h"
#include "daemon/math/series.h"

void pools_clear(Pools *pools)
{
    g_clear_pointer(&pools->sums, points_free);
    g_clear_pointer(&pools->totals, g_free);
    g_clear_pointer(&pools->sizes, g_free);
    g_clear_pointer(&pools->rosters, g_free);
    g_clear_pointer(&pools->curves, curves_free);
    g_clear_pointer(&pools->curve_rosters, g_free);
}

void pools_add(Pools *pools, size_t leader, size_t cluster, int sign)
{
    series_add(points_row(pools->sums, cluster), leaders_counts(pools->leaders, leader),
               (float)sign, pools->sums->width);
    pools->totals[cluster] += sign * pools->leaders->leaders[leader].total;
    pools->sizes[cluster] += (uint32_t)sign;
    pools->rosters[cluster] ^= random_next(&(Random){leader});
}

void pools_set_curve(Pools *pools, size_t cluster)
{
    curves_set(pools->curves, cluster, points_row(pools->sums, cluster));
    pools->curve_rosters[cluster] = pools->rosters[cluster];
}

void pools_renumber(Pools *pools)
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

typedef struct {
    Pools *pools;
    const Groups *groups;
} Gathering;

static void gather_cluster(size_t cluster, unsigned, void *context)
{
    const Gathering *gathering = context;
    for (size_t i = 0; i < groups_size(gathering->groups, cluster); i++)
        pools_add(gathering->pools, groups_points(gathering->groups, cluster)[i], cluster, 1);
    pools_set_curve(gathering->pools, cluster);
}

void pools_gather(Pools *pools)
{
    pools_clear(pools);
    pools_renumber(pools);
    size_t clusters = pools->partition->cluster_count, days = pools->input->day_count;
    pools->sums = points_new(clusters, days);
    pools->totals = g_new0(double, clusters + 1);
    pools->sizes = g_new0(uint32_t, clusters + 1);
    pools->rosters = g_new0(Roster, clusters + 1);
    pools->curves = curves_new(pools->baseline, days, clusters);
    pools->curve_rosters = g_new0(Roster, clusters + 1);
    g_autoptr(Groups) groups = groups_new(pools->partition);
    parallel_for(clusters, gather_cluster, &(Gathering){pools, groups});
}
