#include "daemon/run/cluster_history.h"

#include "daemon/cluster/period.h"
#include "daemon/history/pages.h"

Clustering *cluster_history(const History *history, const ClusterOptions *options,
                            const atomic_bool *stop)
{
    const PathSet *paths = history->paths;
    g_autofree int32_t *parents = g_new(int32_t, paths->count);
    g_autofree uint64_t *pages = g_new(uint64_t, paths->count);
    g_autofree uint64_t *sections = g_new(uint64_t, paths->count);
    for (size_t i = 0; i < paths->count; i++) {
        g_autofree char *section = page_section(paths->paths[i].page);
        parents[i] = paths->paths[i].parent;
        pages[i] = page_hash(paths->paths[i].page);
        sections[i] = page_hash(section);
    }
    ClusterInput input = {
        .path_count = paths->count,
        .day_count = history->day_count,
        .counts = history->counts,
        .group_sizes = history->group_sizes,
        .parents = parents,
        .pages = pages,
        .sections = sections,
        .days = history->days,
        .stop = stop,
    };
    return period_cluster(&input, options);
}
