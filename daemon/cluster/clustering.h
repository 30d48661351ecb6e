/* The whole of CLEOPATRA after the history: a method groups the paths, and the subtrees and quality
 * figures of its clusters follow. */
#pragma once

#include <stdatomic.h>

#include "daemon/cluster/options.h"
#include "daemon/cluster/quality.h"
#include "daemon/cluster/subtrees.h"

typedef struct {
    size_t path_count;
    size_t day_count;
    const uint32_t *counts;      /* counts[path * day_count + day] */
    const uint32_t *group_sizes; /* per day, and above 0 */
    const int32_t *parents;      /* per path: an earlier path, or -1 */
    const uint64_t *pages;       /* per path: a hash of its last page */
    const uint64_t *sections;    /* per path: a hash of that page's section */
    const int32_t *days; /* per day, since 1970; nullptr when the "days" are weeks or months */
    const atomic_bool
        *stop; /* may be nullptr; once set, the work soon ends with a useless result */
} ClusterInput;

typedef struct {
    ClusterOptions options; /* with the method's defaults filled in */
    double *baseline;       /* per day: see baseline_find */
    Partition *partition;   /* over the paths */
    GArray *subtrees;       /* Subtree */
    Quality quality;
    char *reason; /* a sentence on why there is no cluster, or nullptr when there is one */
} Clustering;

Clustering *clustering_find(const ClusterInput *input, const ClusterOptions *options);
void clustering_free(Clustering *clustering);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Clustering, clustering_free)
