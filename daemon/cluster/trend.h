/* cluster.method = trend: groups the paths that depart from the site's ordinary traffic in the same
 * way, by more than chance explains. docs/clustering.md describes it. */
#pragma once

#include "daemon/cluster/clustering.h"

void trend_fill_defaults(ClusterOptions *options, size_t day_count);

/* Each path's residuals from the baseline, smoothed, centred and scaled to length 1, so that the
 * squared distance of two is 2 - 2 * their correlation. */
Points *trend_signatures(const ClusterInput *input, const Clustering *clustering);

Partition *trend_group(const ClusterInput *input, const Clustering *clustering,
                       const Points *signatures);
