#include "daemon/cluster/evidence.h"

#include <math.h>

#include "daemon/cluster/surprise.h"

/* In nats, beyond the cost of having chosen the members. */
constexpr int EVIDENCE_NEEDED = 6;

/* Few sessions visit more pages than this that no tracked path ties together. */
constexpr int MOST_REPEATS = 3;

static int compare_reals(const void *a, const void *b)
{
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

/* How much the site's calmer busy pages wobble. On a restless site, one more restless page is no
 * news. */
static double site_wobble(const Pools *pools)
{
    const Leaders *leaders = pools->leaders;
    g_autoptr(GArray) wobbles = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; i < leaders->count; i++) {
        double wobble = DAILY_WOBBLE + 2 * leaders->leaders[i].excess / leaders->leaders[i].total;
        if (leaders->leaders[i].total >= 2 * (double)pools->sums->width)
            g_array_append_val(wobbles, wobble);
    }
    g_array_sort(wobbles, compare_reals);
    return wobbles->len ? fmax(g_array_index(wobbles, double, wobbles->len / 4), DAILY_WOBBLE)
                        : DAILY_WOBBLE;
}

/* Pages of one section may share sessions though no tracked path shows it. This is how often each
 * of a cluster's sessions may have been counted. */
static double *find_repeats(const Pools *pools)
{
    size_t clusters = pools->sums->count;
    double *repeats = g_new0(double, clusters + 1);
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, nullptr);
    for (size_t i = 0; i < pools->leaders->count; i++) {
        const Leader *leader = &pools->leaders->leaders[i];
        int32_t label = pools->partition->labels[i];
        uint64_t key = pools->input->sections[leader->path] + (uint64_t)label;
        if (label != NOISE && g_hash_table_add(seen, g_memdup2(&key, sizeof key)))
            repeats[label] += leader->total; /* the section's busiest: those are surely apart */
    }
    for (size_t cluster = 0; cluster < clusters; cluster++)
        repeats[cluster] = fmin(pools->totals[cluster] / repeats[cluster], MOST_REPEATS);
    return repeats;
}

/* A cluster was picked out of many leaders, which alone makes it look surprising. Either its
 * pooled sessions or one leader must outweigh that choice. */
void evidence_drop_doubtful(Pools *pools)
{
    const Leaders *leaders = pools->leaders;
    double wobble = site_wobble(pools), count = (double)leaders->count;
    g_autofree double *repeats = find_repeats(pools);
    g_autofree double *evidence = g_new(double, pools->sums->count + 1);
    for (size_t cluster = 0; cluster < pools->sums->count; cluster++) {
        double size = pools->sizes[cluster];
        double choice = lgamma(count + 1) - lgamma(size + 1) - lgamma(count - size + 1);
        evidence[cluster] = surprise_of(pools->input, points_row(pools->sums, cluster),
                                        pools->baseline, size > 1 ? DAILY_WOBBLE : wobble) /
                                repeats[cluster] -
                            choice;
    }
    int32_t *labels = pools->partition->labels;
    for (size_t i = 0; i < leaders->count; i++)
        if (labels[i] != NOISE && pools->sizes[labels[i]] > 1)
            evidence[labels[i]] =
                fmax(evidence[labels[i]], leaders->leaders[i].surprise - log(count));
    for (size_t i = 0; i < leaders->count; i++)
        if (labels[i] != NOISE && evidence[labels[i]] < EVIDENCE_NEEDED)
            labels[i] = NOISE;
    pools_gather(pools);
}
