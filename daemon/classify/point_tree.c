#include "daemon/classify/point_tree.h"

#include <glib.h>
#include <math.h>
#include <string.h>

/* A leaf holds its points axis by axis, and the loops over it have this fixed length, so that the
 * compiler gives each point a vector lane. */
constexpr int LEAF_SIZE = 96;

/* So many of a leaf's sums fit in registers at once. */
constexpr int HELD_SUMS = 32;

/* The variance that stands for a nominal coordinate whose values nearly always differ. */
constexpr double NOMINAL_VARIANCE = 0.5;

/* A missing value is split off as if it lay here. */
constexpr int MISSING_POSITION = -1;

/* A nominal value is kept as one of so many codes. Two that share one only seem nearer. */
constexpr int CODE_COUNT = 63;
constexpr int MISSING_CODE = CODE_COUNT;

/* A byte counts a point's differing codes, so a query compares no more than this. */
constexpr int TERM_LIMIT = UINT8_MAX;

/* Where some numbers lie. A missing one is inside out, from 1 to 0, which puts it at the right
 * distance from any other. */
typedef struct {
    float low, high;
} Span;

typedef struct {
    float low[LEAF_SIZE], high[LEAF_SIZE];
} LeafSpans;

/* The widest vector that every processor has. */
typedef uint8_t Bytes __attribute__((vector_size(16), aligned(1)));

typedef union {
    uint8_t codes[LEAF_SIZE];
    Bytes vectors[LEAF_SIZE / sizeof(Bytes)];
} LeafCodes;

typedef struct {
    uint32_t children; /* the first of two neighbouring nodes, or 0 in a leaf */
    uint32_t leaf;     /* its number among the leaves */
    uint32_t first;    /* where its points begin in `members` */
    uint32_t count;
} Node;

/* Spans and codes have a row per node or leaf, with an entry per axis of their kind. */
struct PointTree {
    size_t numeric, nominal;
    const double *points;
    uint32_t *members; /* their indices, leaf after leaf */
    GArray *nodes;
    Span *spans;
    uint64_t *code_sets; /* a bit for each code that occurs */
    Bytes *holders;      /* the same turned round; see holders_of */
    size_t node_vectors; /* how many it takes to give each node a byte */
    size_t leaf_count;
    LeafSpans *leaf_spans;
    LeafCodes *leaf_codes;
};

static const double *point_at(const PointTree *tree, size_t place)
{
    return tree->points + tree->members[place] * (tree->numeric + tree->nominal);
}

/* A byte for each node, which is 1 where the code occurs. */
static Bytes *holders_of(const PointTree *tree, size_t axis, size_t code)
{
    return tree->holders + (axis * (CODE_COUNT + 1) + code) * tree->node_vectors;
}

static Span span_of(double value)
{
    float near = CLAMP(value, -1, 2);
    return isnan(value) ? (Span){1, 0} : (Span){near, near};
}

static uint8_t code_of(double value)
{
    return isnan(value) ? MISSING_CODE : (uint32_t)value % CODE_COUNT;
}

static float gap_between(Span a, Span b)
{
    float above = a.low - b.high, below = b.low - a.high;
    return MAX(above, below);
}

typedef struct {
    PointTree *tree;
    size_t width;
    const float *positions; /* a row per point */
    float *sums, *squares;  /* of each axis, over the points that were last surveyed */
} Builder;

/* Looks at an even spread of the members, which is enough to choose a split. Returns how many. */
static size_t survey(const Builder *builder, const uint32_t *members, size_t count)
{
    float *restrict sums = builder->sums, *restrict squares = builder->squares;
    for (size_t axis = 0; axis < builder->width; axis++)
        sums[axis] = squares[axis] = 0;
    size_t seen = 0;
    for (size_t i = 0; i < count; i += count / LEAF_SIZE, seen++) {
        const float *row = builder->positions + members[i] * builder->width;
        for (size_t axis = 0; axis < builder->width; axis++) {
            sums[axis] += row[axis];
            squares[axis] += row[axis] * row[axis];
        }
    }
    return seen;
}

static size_t most_varied_axis(const Builder *builder, size_t count)
{
    size_t best = 0;
    double best_variance = 0;
    for (size_t axis = 0; axis < builder->width; axis++) {
        double mean = (double)builder->sums[axis] / count;
        double variance = (double)builder->squares[axis] / count - mean * mean;
        if (MIN(variance, NOMINAL_VARIANCE) > best_variance) {
            best = axis;
            best_variance = variance;
        }
    }
    return best;
}

/* Moves the members below the mean of one axis to the front, and returns their number. */
static size_t split_members(const Builder *builder, uint32_t *members, size_t count)
{
    size_t seen = survey(builder, members, count);
    size_t axis = most_varied_axis(builder, seen), below = 0;
    float mean = builder->sums[axis] / seen;
    for (size_t i = 0; i < count; i++) {
        uint32_t member = members[i];
        members[i] = members[below];
        members[below] = member;
        below += builder->positions[member * builder->width + axis] < mean;
    }
    return below > 0 && below < count ? below : count / 2;
}

/* Splits the root, and then each node that a split adds. So children follow their parents. */
static void grow(const Builder *builder)
{
    PointTree *tree = builder->tree;
    for (size_t index = 0; index < tree->nodes->len; index++) {
        Node *node = &g_array_index(tree->nodes, Node, index);
        if (node->count <= LEAF_SIZE) {
            node->leaf = tree->leaf_count++;
            continue;
        }
        uint32_t below = split_members(builder, tree->members + node->first, node->count);
        Node children[] = {{.first = node->first, .count = below},
                           {.first = node->first + below, .count = node->count - below}};
        node->children = tree->nodes->len;
        g_array_append_vals(tree->nodes, children, 2);
    }
}

static Span unite(Span a, Span b)
{
    return (Span){MIN(a.low, b.low), MAX(a.high, b.high)};
}

/* Spare lanes repeat the last point. */
static void fill_leaf(PointTree *tree, size_t index)
{
    const Node *node = &g_array_index(tree->nodes, Node, index);
    size_t numeric = tree->numeric, nominal = tree->nominal;
    Span *spans = tree->spans + index * numeric;
    for (size_t lane = 0; lane < LEAF_SIZE; lane++) {
        const double *point = point_at(tree, node->first + MIN(lane, node->count - 1));
        for (size_t axis = 0; axis < numeric; axis++) {
            Span span = span_of(point[axis]);
            tree->leaf_spans[node->leaf * numeric + axis].low[lane] = span.low;
            tree->leaf_spans[node->leaf * numeric + axis].high[lane] = span.high;
            spans[axis] = lane ? unite(spans[axis], span) : span;
        }
        for (size_t axis = 0; axis < nominal; axis++) {
            uint8_t code = code_of(point[numeric + axis]);
            tree->leaf_codes[node->leaf * nominal + axis].codes[lane] = code;
            tree->code_sets[index * nominal + axis] |= (uint64_t)1 << code;
        }
    }
}

static void unite_children(PointTree *tree, size_t index, size_t children)
{
    size_t numeric = tree->numeric, nominal = tree->nominal;
    const Span *spans = tree->spans + children * numeric;
    const uint64_t *sets = tree->code_sets + children * nominal;
    for (size_t axis = 0; axis < numeric; axis++)
        tree->spans[index * numeric + axis] = unite(spans[axis], spans[numeric + axis]);
    for (size_t axis = 0; axis < nominal; axis++)
        tree->code_sets[index * nominal + axis] = sets[axis] | sets[nominal + axis];
}

static void fill_nodes(PointTree *tree)
{
    /* One more of each, since a kind may have no axes and its rows still need an address. */
    tree->spans = g_new0(Span, tree->nodes->len * tree->numeric + 1);
    tree->code_sets = g_new0(uint64_t, tree->nodes->len * tree->nominal + 1);
    tree->leaf_spans = g_new(LeafSpans, tree->leaf_count * tree->numeric + 1);
    tree->leaf_codes = g_new(LeafCodes, tree->leaf_count * tree->nominal + 1);
    for (size_t index = tree->nodes->len; index-- > 0;) {
        uint32_t children = g_array_index(tree->nodes, Node, index).children;
        if (children)
            unite_children(tree, index, children);
        else
            fill_leaf(tree, index);
    }
}

static void list_holders(PointTree *tree)
{
    tree->node_vectors = tree->nodes->len / sizeof(Bytes) + 1;
    tree->holders = g_new0(Bytes, tree->nominal * (CODE_COUNT + 1) * tree->node_vectors);
    const uint64_t *sets = tree->code_sets;
    for (size_t node = 0; node < tree->nodes->len; node++)
        for (size_t axis = 0; axis < tree->nominal; axis++)
            for (uint64_t set = *sets++; set; set &= set - 1)
                ((uint8_t *)holders_of(tree, axis, __builtin_ctzll(set)))[node] = 1;
}

PointTree *point_tree_new(const double *points, size_t count, size_t numeric, size_t width)
{
    PointTree *tree = g_new(PointTree, 1);
    *tree = (PointTree){
        .numeric = numeric,
        .nominal = width - numeric,
        .points = points,
        .members = g_new(uint32_t, count),
        .nodes = g_array_new(false, false, sizeof(Node)),
    };
    for (uint32_t i = 0; i < count; i++)
        tree->members[i] = i;
    g_array_append_vals(tree->nodes, &(Node){.count = count}, 1);
    g_autofree float *positions = g_new0(float, count *width);
    for (size_t i = 0; i < count * width; i++)
        positions[i] = isnan(points[i]) ? MISSING_POSITION : points[i];
    g_autofree float *moments = g_new0(float, 2 * width);
    grow(&(Builder){tree, width, positions, moments, moments + width});
    fill_nodes(tree);
    list_holders(tree);
    return tree;
}

void point_tree_free(PointTree *tree)
{
    g_free(tree->members);
    g_array_unref(tree->nodes);
    g_free(tree->spans);
    g_free(tree->code_sets);
    g_free(tree->holders);
    g_free(tree->leaf_spans);
    g_free(tree->leaf_codes);
    g_free(tree);
}

/* A nominal value of the query. */
typedef struct {
    uint32_t axis;
    Bytes code; /* in each lane */
} Term;

typedef struct {
    const PointTree *tree;
    const Span *spans;
    const Term *terms;
    size_t term_count;
    const uint8_t *held; /* per node, how many of the terms occur in it */
    float missing;       /* the nominal axes on which the query differs from every point */
    PointVisitor *visit;
    void *context;
    float limit;
} Search;

/* No point of the node has a smaller squared distance than this. */
static float node_gap(const Search *search, size_t node)
{
    const PointTree *tree = search->tree;
    float squared = search->missing + ((int)search->term_count - search->held[node]);
    if (squared > search->limit)
        return squared;
    for (size_t axis = 0; axis < tree->numeric; axis++) {
        float gap = gap_between(tree->spans[node * tree->numeric + axis], search->spans[axis]);
        squared += gap * (gap + fabsf(gap)) / 2; /* 0 within the span, with no branch */
    }
    return squared;
}

/* Starts each point's squared distance with its nominal axes. False when none is within reach. */
static bool compare_codes(const Search *search, size_t leaf, float *restrict squared)
{
    const LeafCodes *columns = search->tree->leaf_codes + leaf * search->tree->nominal;
    LeafCodes sums = {};
    for (size_t i = 0; i < search->term_count; i++) {
        Term term = search->terms[i];
#pragma GCC unroll 8
        for (size_t part = 0; part < G_N_ELEMENTS(sums.vectors); part++) /* a match is -1 */
            sums.vectors[part] -= (Bytes)(columns[term.axis].vectors[part] == term.code);
    }
    const uint8_t *matches = sums.codes;
    uint8_t most = 0;
    for (size_t lane = 0; lane < LEAF_SIZE; lane++)
        most = MAX(most, matches[lane]);
    float unmatched = search->missing + (int)search->term_count;
    if (unmatched - most > search->limit)
        return false;
    for (size_t lane = 0; lane < LEAF_SIZE; lane++)
        squared[lane] = unmatched - matches[lane];
    return true;
}

/* Adds the numeric axes. False when no point stays within reach. */
static bool compare_spans(const Search *search, size_t leaf, float *restrict squared)
{
    const LeafSpans *columns = search->tree->leaf_spans + leaf * search->tree->numeric;
    for (size_t first = 0; first < LEAF_SIZE; first += HELD_SUMS) {
        float sums[HELD_SUMS];
        memcpy(sums, squared + first, sizeof sums);
        for (size_t axis = 0; axis < search->tree->numeric; axis++) {
#pragma GCC unroll 8
            for (size_t i = 0; i < HELD_SUMS; i++) {
                Span span = {columns[axis].low[first + i], columns[axis].high[first + i]};
                float gap = gap_between(span, search->spans[axis]);
                sums[i] += gap * gap;
            }
        }
        memcpy(squared + first, sums, sizeof sums);
    }
    int within = 0;
    for (size_t lane = 0; lane < LEAF_SIZE; lane++)
        within += squared[lane] <= search->limit;
    return within > 0;
}

static void search_leaf(Search *search, const Node *node)
{
    float squared[LEAF_SIZE];
    if (!compare_codes(search, node->leaf, squared) || !compare_spans(search, node->leaf, squared))
        return;
    uint8_t near[LEAF_SIZE] = {};
    size_t count = 0;
    for (size_t lane = 0; lane < node->count; lane++) {
        near[count] = lane;
        count += squared[lane] <= search->limit;
    }
    /* The visitor is about to read these, and they lie far apart. */
    for (size_t i = 0; i < count; i++) {
        const double *point = point_at(search->tree, node->first + near[i]);
        __builtin_prefetch(point);
        __builtin_prefetch(point + search->tree->numeric + search->tree->nominal - 1);
    }
    for (size_t i = 0; i < count; i++)
        if (squared[near[i]] <= search->limit)
            search->limit =
                search->visit(search->tree->members[node->first + near[i]], search->context);
}

static void search_node(Search *search, size_t index)
{
    const Node *node = &g_array_index(search->tree->nodes, Node, index);
    if (node->children == 0) {
        search_leaf(search, node);
        return;
    }
    float gaps[] = {node_gap(search, node->children), node_gap(search, node->children + 1)};
    size_t nearer = gaps[1] < gaps[0];
    if (gaps[nearer] <= search->limit)
        search_node(search, node->children + nearer);
    if (gaps[!nearer] <= search->limit)
        search_node(search, node->children + !nearer);
}

void point_tree_search(const PointTree *tree, const double *query, PointVisitor *visit,
                       void *context)
{
    g_autofree Span *spans = g_new(Span, tree->numeric);
    for (size_t axis = 0; axis < tree->numeric; axis++)
        spans[axis] = span_of(query[axis]);
    Term terms[TERM_LIMIT];
    g_autofree Bytes *held = g_new0(Bytes, tree->node_vectors);
    Search search = {tree,
                     spans,
                     terms,
                     .held = (const uint8_t *)held,
                     .visit = visit,
                     .context = context,
                     .limit = INFINITY};
    for (uint32_t axis = 0; axis < tree->nominal; axis++) {
        uint8_t code = code_of(query[tree->numeric + axis]);
        search.missing += code == MISSING_CODE;
        if (code == MISSING_CODE || search.term_count == TERM_LIMIT)
            continue;
        terms[search.term_count++] = (Term){axis, (Bytes){} + code};
        const Bytes *holders = holders_of(tree, axis, code);
        for (size_t part = 0, count = tree->node_vectors; part < count; part++)
            held[part] += holders[part];
    }
    search_node(&search, 0);
}
