/* Names for clusters that a person can read. */
#pragma once

#include "daemon/cluster/partition.h"

/* Where a tracked path ends. */
typedef struct {
    const char *page;
    char *section; /* the page's: a glob that ends in a star, or the page itself */
    int64_t sessions;
} PathEnd;

/* A label for each cluster, then nullptr; free them with g_strfreev. A label names the places where
 * most of the members' sessions end, and counts the others. A place is the widest folder, from the
 * section down, that is mostly the cluster's; failing that, a page. `ends` has one for each path.
 */
char **label_clusters(const PathEnd *ends, const Partition *partition);
