#include "daemon/cluster/subtrees.h"

typedef struct {
    const int32_t *labels;
    Groups *children;
    bool *taken;
} Forest;

/* Definition 6: a node's edges to nodes of its own cluster. */
static uint32_t *evolutionary_degrees(const int32_t *parents, const Partition *partition)
{
    uint32_t *degrees = g_new0(uint32_t, partition->count);
    for (size_t node = 0; node < partition->count; node++) {
        int32_t label = partition->labels[node];
        if (label != NOISE && parents[node] >= 0 && partition->labels[parents[node]] == label) {
            degrees[node]++;
            degrees[parents[node]]++;
        }
    }
    return degrees;
}

static int by_falling_degree(const void *first, const void *second, void *context)
{
    const uint32_t *degrees = context;
    uint32_t a = degrees[*(const uint32_t *)first], b = degrees[*(const uint32_t *)second];
    return (a < b) - (a > b);
}

static int by_index(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static int largest_first(const void *first, const void *second)
{
    const Subtree *a = first, *b = second;
    return (a->members->len < b->members->len) - (a->members->len > b->members->len);
}

/* Adds what is left at and below `node` once foreign leaves have been pruned, again and again. */
static void gather(const Forest *forest, uint32_t node, Subtree *subtree)
{
    size_t members_before = subtree->members->len;
    if (forest->labels[node] == subtree->cluster) {
        if (forest->taken[node])
            return;
        g_array_append_val(subtree->members, node);
    }
    for (size_t i = 0; i < groups_size(forest->children, node); i++)
        gather(forest, groups_points(forest->children, node)[i], subtree);
    subtree->nodes += subtree->members->len > members_before;
}

static void subtree_clear(void *subtree)
{
    g_array_unref(((Subtree *)subtree)->members);
}

static void try_root(Forest *forest, uint32_t root, double beta, GArray *subtrees)
{
    Subtree subtree = {forest->labels[root], 0, g_array_new(false, false, sizeof(uint32_t))};
    gather(forest, root, &subtree);
    if (subtree.members->len < 2 || (double)subtree.members->len / subtree.nodes < beta) {
        subtree_clear(&subtree);
        return;
    }
    for (size_t i = 0; i < subtree.members->len; i++)
        forest->taken[g_array_index(subtree.members, uint32_t, i)] = true;
    g_array_sort(subtree.members, by_index);
    g_array_append_val(subtrees, subtree);
}

GArray *subtrees_find(const int32_t *parents, const Partition *partition, double beta)
{
    size_t count = partition->count;
    g_autofree uint32_t *degrees = evolutionary_degrees(parents, partition);
    g_autoptr(GArray) roots = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t node = 0; node < count; node++)
        if (degrees[node] > 0)
            g_array_append_val(roots, node);
    /* The sort is stable, so among equal degrees a parent comes before its children. */
    g_array_sort_with_data(roots, by_falling_degree, degrees);

    g_autoptr(Groups) children = groups_new(&(Partition){(int32_t *)parents, count, count});
    g_autofree bool *taken = g_new0(bool, count);
    Forest forest = {partition->labels, children, taken};
    GArray *subtrees = g_array_new(false, false, sizeof(Subtree));
    g_array_set_clear_func(subtrees, subtree_clear);
    for (size_t i = 0; i < roots->len; i++)
        try_root(&forest, g_array_index(roots, uint32_t, i), beta, subtrees);
    g_array_sort(subtrees, largest_first);
    return subtrees;
}
