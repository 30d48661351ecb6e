#include "daemon/classify/point_tree.h"

#include <math.h>
#include <string.h>

#include "daemon/math/distance.h"

/* The variance that stands for a nominal coordinate whose values nearly always differ. */
constexpr double NOMINAL_VARIANCE = 0.5;

typedef struct {
    uint32_t children; /* the first of two neighbouring nodes, or 0 in a leaf */
    uint32_t first;    /* a leaf's rows, which fill one panel of the table at most */
    uint32_t count;
} Node;

struct PointTree {
    size_t numeric, width;
    GArray *nodes;
    GArray *boxes;        /* per node, its points' lowest coordinates and then their highest */
    GArray *rows;         /* uint32_t: the point in each row of the table */
    DistanceTable *table; /* the numeric coordinates */
};

typedef struct {
    PointTree *tree;
    const float *points;
    double *sums, *squares; /* of each coordinate, over the node that was last surveyed */
} Builder;

static float *box_of(const PointTree *tree, size_t node)
{
    return (float *)tree->boxes->data + node * 2 * tree->width;
}

static uint32_t add_nodes(PointTree *tree, size_t count)
{
    uint32_t first = tree->nodes->len;
    g_array_set_size(tree->nodes, first + count);
    g_array_set_size(tree->boxes, first + count);
    return first;
}

static void survey(Builder *builder, size_t node, const uint32_t *members, size_t count)
{
    size_t width = builder->tree->width;
    float *low = box_of(builder->tree, node), *high = low + width;
    for (size_t axis = 0; axis < width; axis++) {
        float least = INFINITY, most = -INFINITY;
        double sum = 0, square = 0;
        for (size_t i = 0; i < count; i++) {
            float value = builder->points[members[i] * width + axis];
            least = MIN(least, value);
            most = MAX(most, value);
            sum += value;
            square += (double)value * value;
        }
        low[axis] = least;
        high[axis] = most;
        builder->sums[axis] = sum;
        builder->squares[axis] = square;
    }
}

static size_t most_varied_axis(const Builder *builder, size_t count)
{
    size_t best = 0;
    double best_variance = 0;
    for (size_t axis = 0; axis < builder->tree->width; axis++) {
        double mean = builder->sums[axis] / count;
        double variance = MIN(builder->squares[axis] / count - mean * mean, NOMINAL_VARIANCE);
        if (variance > best_variance) {
            best = axis;
            best_variance = variance;
        }
    }
    return best;
}

/* Moves the members below the mean of one axis to the front, and returns their number. */
static size_t split_members(const Builder *builder, uint32_t *members, size_t count)
{
    size_t axis = most_varied_axis(builder, count), below = 0;
    double mean = builder->sums[axis] / count;
    for (size_t i = 0; i < count; i++) {
        uint32_t member = members[i];
        members[i] = members[below];
        members[below] = member;
        below += builder->points[member * builder->tree->width + axis] < mean;
    }
    return below > 0 && below < count ? below : count / 2;
}

static void grow(Builder *builder, size_t node, uint32_t *members, size_t count)
{
    PointTree *tree = builder->tree;
    survey(builder, node, members, count);
    if (count <= DISTANCE_PANEL) {
        g_array_index(tree->nodes, Node, node) = (Node){.first = tree->rows->len, .count = count};
        uint32_t panel[DISTANCE_PANEL];
        for (size_t row = 0; row < DISTANCE_PANEL; row++)
            panel[row] = members[MIN(row, count - 1)];
        g_array_append_vals(tree->rows, panel, DISTANCE_PANEL);
        return;
    }
    size_t below = split_members(builder, members, count);
    uint32_t children = add_nodes(tree, 2);
    g_array_index(tree->nodes, Node, node) = (Node){.children = children};
    grow(builder, children, members, below);
    grow(builder, children + 1, members + below, count - below);
}

static DistanceTable *lay_out_table(const PointTree *tree, const float *points)
{
    g_autofree float *numbers = g_new(float, tree->rows->len * tree->numeric + 1);
    for (size_t row = 0; row < tree->rows->len; row++)
        memcpy(numbers + row * tree->numeric,
               points + g_array_index(tree->rows, uint32_t, row) * tree->width,
               tree->numeric * sizeof(float));
    return distance_table_new(numbers, tree->rows->len, tree->numeric, distance_best_kernel());
}

PointTree *point_tree_new(const float *points, size_t count, size_t numeric, size_t width)
{
    PointTree *tree = g_new(PointTree, 1);
    *tree = (PointTree){
        .numeric = numeric,
        .width = width,
        .nodes = g_array_new(false, false, sizeof(Node)),
        .boxes = g_array_new(false, false, 2 * width * sizeof(float)),
        .rows = g_array_new(false, false, sizeof(uint32_t)),
    };
    g_autofree uint32_t *members = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = i;
    g_autofree double *moments = g_new0(double, 2 * width);
    Builder builder = {tree, points, moments, moments + width};
    grow(&builder, add_nodes(tree, 1), members, count);
    tree->table = lay_out_table(tree, points);
    return tree;
}

void point_tree_free(PointTree *tree)
{
    g_array_unref(tree->nodes);
    g_array_unref(tree->boxes);
    g_array_unref(tree->rows);
    distance_table_free(tree->table);
    g_free(tree);
}

typedef struct {
    const PointTree *tree;
    const float *query;
    PointVisitor *visit;
    void *context;
    float limit;
} Search;

/* How many nominal coordinates differ from the query's in every point of a node. */
static float nominal_gap(const Search *search, size_t node)
{
    const float *low = box_of(search->tree, node), *high = low + search->tree->width;
    int differing = 0;
    for (size_t axis = search->tree->numeric; axis < search->tree->width; axis++)
        differing += (search->query[axis] < low[axis]) | (search->query[axis] > high[axis]);
    return differing;
}

/* No point of the node has a smaller squared distance than this. */
static float box_gap(const Search *search, size_t node)
{
    const float *low = box_of(search->tree, node), *high = low + search->tree->width;
    float squared = nominal_gap(search, node);
    if (squared > search->limit)
        return squared;
    for (size_t axis = 0; axis < search->tree->numeric; axis++) {
        float value = search->query[axis];
        float nearest = MAX(value, low[axis]);
        float gap = value - MIN(nearest, high[axis]);
        squared += gap * gap;
    }
    return squared;
}

static void search_leaf(Search *search, size_t index, const Node *leaf)
{
    const PointTree *tree = search->tree;
    float nominal = nominal_gap(search, index), squared[DISTANCE_PANEL];
    if (!distance_block(tree->table, leaf->first, DISTANCE_PANEL, search->query, 1,
                        search->limit - nominal, squared))
        return;
    for (size_t row = 0; row < leaf->count; row++)
        if (squared[row] + nominal <= search->limit)
            search->limit = search->visit(g_array_index(tree->rows, uint32_t, leaf->first + row),
                                          search->context);
}

static void search_node(Search *search, size_t index)
{
    const Node *node = &g_array_index(search->tree->nodes, Node, index);
    if (node->children == 0) {
        search_leaf(search, index, node);
        return;
    }
    float gaps[] = {box_gap(search, node->children), box_gap(search, node->children + 1)};
    size_t nearer = gaps[1] < gaps[0];
    if (gaps[nearer] <= search->limit)
        search_node(search, node->children + nearer);
    if (gaps[!nearer] <= search->limit)
        search_node(search, node->children + !nearer);
}

void point_tree_search(const PointTree *tree, const float *query, PointVisitor *visit,
                       void *context)
{
    search_node(&(Search){tree, query, visit, context, INFINITY}, 0);
}
