/* Leaders are placed one after another, each among the curves as the last one left them. */
#include "daemon/cluster/assign.h"

#include <math.h>

#include "daemon/cluster/surprise.h"

/* The share of its excess that a curve must explain: of a leader that would be a cluster by itself
 * or would outweigh the rest, and of any other leader. */
constexpr double EXPLAINED_TO_JOIN = 0.4;
constexpr double EXPLAINED_TO_JOIN_LOOSE = 0.15;

/* Per session. A page that varies by less than a quarter does not get to shape a cluster of
 * quieter ones: they were picked for echoing its noise. */
constexpr double EXCESS_TO_OUTWEIGH = 0.03;

/* How many leaders' worth the whole site counts for, beside the leaders of a page's own section. */
constexpr double SITE_WEIGHT = 0.3;

/* Where the busier leaders of one section have gone. */
typedef struct {
    uint32_t steady;
    uint32_t most;        /* in any one cluster */
    GHashTable *clusters; /* a cluster to its number of them; nullptr while there is none */
} Section;

static void free_section(void *pointer)
{
    Section *section = pointer;
    g_clear_pointer(&section->clusters, g_hash_table_unref);
    g_free(section);
}

static Section *section_of(const Pools *pools, GHashTable *sections, size_t leader)
{
    const uint64_t *key = &pools->input->sections[pools->leaders->leaders[leader].path];
    Section *section = g_hash_table_lookup(sections, key);
    if (!section)
        g_hash_table_insert(sections, (void *)key, section = g_new0(Section, 1));
    return section;
}

static unsigned section_count(const Section *section, size_t cluster)
{
    return section->clusters
               ? GPOINTER_TO_UINT(g_hash_table_lookup(section->clusters, GSIZE_TO_POINTER(cluster)))
               : 0;
}

static void section_add(Section *section, int32_t label)
{
    if (label == NOISE) {
        section->steady++;
        return;
    }
    if (!section->clusters)
        section->clusters = g_hash_table_new(nullptr, nullptr);
    unsigned count = section_count(section, (size_t)label) + 1;
    g_hash_table_insert(section->clusters, GSIZE_TO_POINTER((size_t)label),
                        GUINT_TO_POINTER(count));
    section->most = MAX(section->most, count);
}

/* The log odds for a cluster with `count` of the section's leaders and `share` of the site's. */
static double prior_odds(const Section *section, unsigned count, double share)
{
    return log((count + SITE_WEIGHT * share) / (section->steady + SITE_WEIGHT));
}

static double gain_needed(const Pools *pools, const Leader *leader, size_t cluster)
{
    bool outweighs = leader->total > pools->totals[cluster];
    if (outweighs && leader->excess < EXCESS_TO_OUTWEIGH * leader->total)
        return INFINITY;
    bool substantial = outweighs || leader->family >= pools->min_points;
    return leader->excess * (substantial ? EXPLAINED_TO_JOIN : EXPLAINED_TO_JOIN_LOOSE);
}

/* The cluster with the best odds against the leader being steady, or NOISE. Before its own counts
 * are seen, a page is expected to do as its section does, and else as the site does. */
static int32_t best_cluster(const Pools *pools, const Leader *leader, const Section *section,
                            const GArray *fits)
{
    double dispersion = 1 + DAILY_WOBBLE * leader->total / (double)pools->sums->width;
    double best_odds = 0, best_prior = prior_odds(section, section->most, 1);
    int32_t best = NOISE;
    for (guint i = 0; i < fits->len; i++) {
        const Fit *fit = &g_array_index(fits, Fit, i);
        size_t cluster = fit->cluster;
        double evidence = fit->gain / dispersion;
        if (evidence + best_prior < best_odds || pools->sizes[cluster] == 0 ||
            fit->gain + GAIN_NOISE < gain_needed(pools, leader, cluster))
            continue;
        double share = (double)pools->sizes[cluster] / (double)pools->leaders->count;
        double odds = evidence + prior_odds(section, section_count(section, cluster), share);
        if (odds > best_odds || (odds == best_odds && (int32_t)cluster < best)) {
            best_odds = odds;
            best = (int32_t)cluster;
        }
    }
    return best;
}

static void renew_curve(Pools *pools, Fits *fits, size_t cluster)
{
    if (pools->sizes[cluster] == 0 || pools->curve_rosters[cluster] == pools->rosters[cluster])
        return;
    pools_set_curve(pools, cluster);
    fits_renew(fits, cluster);
}

/* Tells whether it moved. */
static bool place_leader(Pools *pools, Fits *fits, size_t index, const Section *section)
{
    const Leader *leader = &pools->leaders->leaders[index];
    const GArray *own_fits = fits_take(fits, index);
    int32_t from = pools->partition->labels[index];
    if (from != NOISE)
        pools_add(pools, index, (size_t)from, -1);
    int32_t to = best_cluster(pools, leader, section, own_fits);
    if (to == NOISE && from != NOISE && pools->sizes[from] == 0)
        to = from;

    bool shapes_next = to != NOISE && shapes_curve(leader, pools->totals[to] + leader->total);
    if (from != NOISE && shapes_curve(leader, pools->totals[from]) && !(to == from && shapes_next))
        renew_curve(pools, fits, (size_t)from);
    if (to != NOISE)
        pools_add(pools, index, (size_t)to, 1);
    if (shapes_next)
        renew_curve(pools, fits, (size_t)to);
    pools->partition->labels[index] = to;
    return to != from;
}

bool assign_leaders(Pools *pools, Fits *fits, double least_surprise)
{
    const int32_t *labels = pools->partition->labels;
    size_t count = pools->partition->count;
    g_autofree bool *tried = g_new(bool, count);
    for (size_t leader = 0; leader < count; leader++)
        tried[leader] =
            labels[leader] != NOISE || pools->leaders->leaders[leader].surprise >= least_surprise;

    fits_start_pass(fits, tried);
    g_autoptr(GHashTable) sections =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, nullptr, free_section);
    bool moved = false;
    for (size_t leader = 0; leader < count; leader++) {
        Section *section = section_of(pools, sections, leader);
        if (tried[leader])
            moved |= place_leader(pools, fits, leader, section);
        section_add(section, labels[leader]);
    }
    return moved;
}
