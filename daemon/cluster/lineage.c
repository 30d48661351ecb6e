#include "daemon/cluster/lineage.h"

/* A match holds half of the smaller side, and this share of both together. */
constexpr double LEAST_LIKENESS = 0.1;

/* A cluster of the last run goes before one that was missing and is little more alike. */
constexpr double ABSENT_DISCOUNT = 0.8;

/* What an ancestor and a cluster have in common. */
typedef struct {
    int32_t ancestor;
    int32_t cluster;
    Mass shared;
    double likeness; /* Jaccard's index, or 0 when they are no match */
} Tie;

static void add_path(Mass *mass, const LineageInput *input, size_t path)
{
    mass->paths++;
    mass->sessions += input->sessions[path];
}

static void take_away(Mass *mass, Mass part)
{
    mass->paths = MAX(mass->paths - part.paths, 0);
    mass->sessions = MAX(mass->sessions - part.sessions, 0);
}

static Kin *kin_new(size_t count)
{
    Kin *kin = g_new0(Kin, count + 1);
    for (size_t i = 0; i < count; i++)
        kin[i] = (Kin){.match = NO_KIN, .host = NO_KIN};
    return kin;
}

/* All that both runs could see starts as changed, and the ties then explain it away. */
static void weigh(Lineage *lineage, const LineageInput *input)
{
    for (size_t path = 0; path < input->path_count; path++) {
        if (input->clusters[path] == NO_KIN)
            continue;
        Kin *cluster = &lineage->clusters[input->clusters[path]];
        add_path(&cluster->whole, input, path);
        if (input->was_tracked[path])
            add_path(&cluster->changed, input, path);
    }
    for (size_t i = 0; i < input->ancestor_count; i++) {
        const GArray *paths = input->ancestors[i].paths;
        for (guint j = 0; j < paths->len; j++)
            add_path(&lineage->ancestors[i].whole, input, g_array_index(paths, uint32_t, j));
        lineage->ancestors[i].changed = lineage->ancestors[i].whole;
    }
}

static double likeness_of(const Tie *tie, const Lineage *lineage, const LineageInput *input)
{
    int64_t shared = tie->shared.sessions;
    int64_t before = lineage->ancestors[tie->ancestor].whole.sessions;
    int64_t after = MAX(lineage->clusters[tie->cluster].changed.sessions, shared);
    double likeness = (double)shared / (double)(before + after - shared);
    if (2 * shared < MIN(before, after) || likeness < LEAST_LIKENESS)
        return 0;
    return input->ancestors[tie->ancestor].absent ? ABSENT_DISCOUNT * likeness : likeness;
}

static int most_alike_first(const void *first, const void *second)
{
    const Tie *a = first, *b = second;
    return (a->likeness < b->likeness) - (a->likeness > b->likeness);
}

static GArray *list_ties(const Lineage *lineage, const LineageInput *input)
{
    GArray *ties = g_array_new(false, false, sizeof(Tie));
    g_autofree Mass *shared = g_new0(Mass, input->cluster_count + 1);
    for (size_t i = 0; i < input->ancestor_count; i++) {
        const GArray *paths = input->ancestors[i].paths;
        for (guint j = 0; j < paths->len; j++) {
            uint32_t path = g_array_index(paths, uint32_t, j);
            if (input->clusters[path] != NO_KIN)
                add_path(&shared[input->clusters[path]], input, path);
        }
        for (size_t cluster = 0; cluster < input->cluster_count; cluster++) {
            Tie tie = {(int32_t)i, (int32_t)cluster, shared[cluster], 0};
            shared[cluster] = (Mass){};
            if (tie.shared.sessions == 0)
                continue;
            tie.likeness = likeness_of(&tie, lineage, input);
            g_array_append_val(ties, tie);
        }
    }
    g_array_sort(ties, most_alike_first);
    return ties;
}

static void match_if_free(Lineage *lineage, const Tie *tie)
{
    Kin *ancestor = &lineage->ancestors[tie->ancestor], *cluster = &lineage->clusters[tie->cluster];
    if (tie->likeness == 0 || ancestor->match != NO_KIN || cluster->match != NO_KIN)
        return;
    ancestor->match = tie->cluster;
    cluster->match = tie->ancestor;
    ancestor->kept = cluster->kept = tie->shared;
    take_away(&ancestor->changed, tie->shared);
    take_away(&cluster->changed, tie->shared);
}

static bool continues_last_run(const Kin *cluster, const LineageInput *input)
{
    return cluster->match != NO_KIN && !input->ancestors[cluster->match].absent;
}

static void find_hosts(Lineage *lineage, const LineageInput *input, const Tie *tie)
{
    Kin *ancestor = &lineage->ancestors[tie->ancestor], *cluster = &lineage->clusters[tie->cluster];
    bool absent = input->ancestors[tie->ancestor].absent;
    if (ancestor->match == NO_KIN && 2 * tie->shared.sessions > ancestor->whole.sessions) {
        ancestor->host = tie->cluster;
        if (!absent)
            take_away(&cluster->changed, tie->shared);
    }
    if (!continues_last_run(cluster, input) && !absent && ancestor->match != NO_KIN &&
        2 * tie->shared.sessions > cluster->whole.sessions) {
        cluster->host = tie->ancestor;
        take_away(&ancestor->changed, tie->shared);
    }
}

static double measure_drift(const Lineage *lineage, const LineageInput *input)
{
    int64_t kept = 0, all = 0;
    for (size_t i = 0; i < input->ancestor_count; i++) {
        if (input->ancestors[i].absent)
            continue;
        kept += lineage->ancestors[i].kept.sessions;
        all += lineage->ancestors[i].whole.sessions;
    }
    for (size_t path = 0; path < input->path_count; path++) {
        int32_t cluster = input->clusters[path];
        if (cluster != NO_KIN &&
            (input->was_tracked[path] || !continues_last_run(&lineage->clusters[cluster], input)))
            all += input->sessions[path];
    }
    return all > 0 ? (double)(all - 2 * kept) / (double)all : 0;
}

Lineage *lineage_trace(const LineageInput *input)
{
    Lineage *lineage = g_new(Lineage, 1);
    lineage->clusters = kin_new(input->cluster_count);
    lineage->ancestors = kin_new(input->ancestor_count);
    weigh(lineage, input);
    g_autoptr(GArray) ties = list_ties(lineage, input);
    for (guint i = 0; i < ties->len; i++)
        match_if_free(lineage, &g_array_index(ties, Tie, i));
    for (guint i = 0; i < ties->len; i++)
        find_hosts(lineage, input, &g_array_index(ties, Tie, i));
    lineage->drift = measure_drift(lineage, input);
    return lineage;
}

void lineage_free(Lineage *lineage)
{
    if (!lineage)
        return;
    g_free(lineage->clusters);
    g_free(lineage->ancestors);
    g_free(lineage);
}
