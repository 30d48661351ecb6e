#include "daemon/cluster/paper.h"

#include "daemon/cluster/refine.h"
#include "daemon/math/dynamic.h"
#include "daemon/math/series.h"

/* Unrelated paths lie at most about sqrt(2 (n - k) / k) apart. With k a third of the n days that
 * is 2 for a history of any length, and the radius is a quarter of it. */
constexpr double DEFAULT_EPSILON = 0.5;
constexpr int DEFAULT_DAYS_PER_SMOOTHING = 3;

void paper_fill_defaults(ClusterOptions *options, size_t day_count)
{
    if (options->epsilon == 0)
        options->epsilon = DEFAULT_EPSILON;
    if (options->smoothing == 0)
        options->smoothing = (int64_t)MAX(day_count / DEFAULT_DAYS_PER_SMOOTHING, 1);
}

typedef struct {
    const ClusterInput *input;
    size_t smoothing;
} Signing;

static void sign_path(size_t path, double *dynamics, const void *context)
{
    const Signing *signing = context;
    const ClusterInput *input = signing->input;
    const uint32_t *counts = input->counts + path * input->day_count;
    size_t steps = input->day_count - 1;
    for (size_t day = 0; day <= steps; day++)
        dynamics[day] = (double)counts[day] / input->group_sizes[day];
    for (size_t i = 0; i < steps; i++)
        dynamics[i] = version_dynamic(dynamics[i], dynamics[i + 1]);
    series_standardise(dynamics, steps);
    series_moving_average(dynamics, steps, signing->smoothing);
}

Points *paper_signatures(const ClusterInput *input, const Clustering *clustering)
{
    size_t days = input->day_count, smoothing = (size_t)clustering->options.smoothing;
    return points_make(input->path_count, days - smoothing, days, sign_path,
                       &(Signing){input, smoothing});
}

Partition *paper_group(const ClusterInput *input, const Clustering *clustering,
                       const Points *signatures)
{
    g_autofree double *degrees = g_new(double, input->path_count);
    for (size_t path = 0; path < input->path_count; path++)
        degrees[path] = degree_of_dynamic(input->counts + path * input->day_count,
                                          input->group_sizes, input->day_count);

    const ClusterOptions *options = &clustering->options;
    Density density = {options->epsilon, (size_t)options->min_points, input->stop};
    Partition *partition = dbscan_line(degrees, input->path_count, &density);
    refine_split(signatures, &density, partition);
    refine_until_repeat(signatures, &density, partition);
    return partition;
}
