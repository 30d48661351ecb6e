#include "daemon/cluster/clustering.h"

#include <inttypes.h>
#include <math.h>

#include "daemon/cluster/baseline.h"
#include "daemon/cluster/paper.h"
#include "daemon/cluster/trend.h"

/* The version dynamics of n days give n - k averages, and a shape needs two. */
constexpr int DAYS_BEYOND_SMOOTHING = 2;

typedef struct {
    void (*fill_defaults)(ClusterOptions *options, size_t day_count);
    Points *(*signatures)(const ClusterInput *input, const Clustering *clustering);
    Partition *(*group)(const ClusterInput *input, const Clustering *clustering,
                        const Points *signatures);
    const char *when_none; /* ends the reason of a run that finds no cluster */
} Method;

const char *const cluster_method_names[] = {
    [CLUSTER_METHOD_TREND] = "trend", [CLUSTER_METHOD_PAPER] = "paper", nullptr};

const char *const cluster_period_names[] = {
    [PERIOD_DAY] = "day", [PERIOD_WEEK] = "week", [PERIOD_MONTH] = "month", nullptr};

static const Method METHODS[] = {
    [CLUSTER_METHOD_TREND] = {trend_fill_defaults, trend_signatures, trend_group,
                              "each is steady, or changes alone"},
    [CLUSTER_METHOD_PAPER] = {paper_fill_defaults, paper_signatures, paper_group,
                              "a larger cluster.epsilon groups more loosely"},
};

static char *reason_not_to_start(const ClusterInput *input, const ClusterOptions *options)
{
    int64_t days_needed = options->smoothing + DAYS_BEYOND_SMOOTHING;
    const char *period = cluster_period_names[options->period];
    if (input->day_count == 0)
        return g_strdup_printf("No finished %s has sessions yet.", period);
    if ((int64_t)input->day_count < days_needed)
        return g_strdup_printf("With cluster.smoothing at %" PRId64 ", a run needs %" PRId64
                               " finished %ss with sessions, and the window has %zu.",
                               options->smoothing, days_needed, period, input->day_count);
    if ((int64_t)input->path_count < options->min_points)
        return g_strdup_printf("A cluster needs %" PRId64 " paths, and the history tracks %zu; "
                               "a lower history.min_sessions tracks more.",
                               options->min_points, input->path_count);
    return nullptr;
}

static void find_clusters(const ClusterInput *input, const Method *method, Clustering *clustering)
{
    const ClusterOptions *options = &clustering->options;
    g_autoptr(Points) signatures = method->signatures(input, clustering);
    clustering->partition = method->group(input, clustering, signatures);
    clustering->quality = quality_measure(signatures, clustering->partition);
    if (clustering->partition->cluster_count == 0)
        clustering->reason =
            g_strdup_printf("No %" PRId64 " of the %zu paths change alike; %s.",
                            options->min_points, input->path_count, method->when_none);
}

Clustering *clustering_find(const ClusterInput *input, const ClusterOptions *options)
{
    const Method *method = &METHODS[options->method];
    Clustering *clustering = g_new(Clustering, 1);
    *clustering = (Clustering){.options = *options, .quality = {NAN, NAN, NAN, NAN, false}};
    method->fill_defaults(&clustering->options, input->day_count);
    clustering->baseline = baseline_find(input);
    clustering->reason = reason_not_to_start(input, &clustering->options);
    if (clustering->reason)
        clustering->partition = partition_new(input->path_count);
    else
        find_clusters(input, method, clustering);
    clustering->subtrees = subtrees_find(input->parents, clustering->partition, options->beta);
    return clustering;
}

void clustering_free(Clustering *clustering)
{
    if (!clustering)
        return;
    partition_free(clustering->partition);
    g_array_unref(clustering->subtrees);
    g_free(clustering->baseline);
    g_free(clustering->reason);
    g_free(clustering);
}
