/* Gradient-boosted trees (Friedman, 2001) on binned values: each small tree takes a Newton step on
 * the log loss that the earlier ones left. Each class is told from the rest by its own trees. */
#include <math.h>
#include <string.h>

#include "daemon/classify/binning.h"
#include "daemon/classify/learner.h"

constexpr int ROUNDS = 80;
constexpr double LEARNING_RATE = 0.12;
constexpr int DEPTH = 8;

/* Added to a leaf's curvature, so that one with little evidence takes a short step. */
constexpr double RIDGE = 2.0;

/* What each side of a split must have, and what the split must gain. */
constexpr double LEAST_CURVATURE = 1.0;
constexpr double LEAST_GAIN = 0.5;

/* The share by which two ways to reckon a split's promise may differ, with a wide margin. */
constexpr double ROUNDING = 1e-9;

/* The most that one example adds to a side's curvature. */
constexpr double EXAMPLE_CURVATURE = 0.25;

/* A leaf is its own first child, and sends every bin there. */
typedef struct {
    uint32_t children; /* the first of two neighbouring nodes */
    uint32_t column;   /* which binning */
    uint8_t low, more; /* this bin and so many more go to the first child */
    float step;        /* of a leaf, in log odds */
} Node;

typedef struct {
    double start; /* log odds */
    size_t tree_count;
    uint32_t roots[ROUNDS];
} Forest;

typedef struct {
    size_t class_count, width;
    Binning *binnings; /* `width` of them, for the attributes that a tree might split */
    GArray *nodes;
    Forest *forests;     /* per class */
    size_t forest_count; /* of two classes, the second needs none */
} Boost;

/* The first two derivatives of the loss. */
typedef struct {
    alignas(16) double slope;
    double curvature;
} Loss;

typedef struct {
    Boost *boost;
    size_t pattern_count;
    uint8_t *columns; /* per binning, the bin of each pattern */
    uint32_t *rows;   /* per pattern, how many bytes into a histogram each of its bins lies */
    size_t *offsets;  /* per binning, where its bins begin in a histogram */
    size_t bin_total;
    double *odds;     /* per pattern, by the trees so far */
    Loss *losses;     /* per pattern */
    Loss *histograms; /* one for each depth */
} Fitting;

/* The training patterns that reach a node. */
typedef struct {
    uint32_t node;
    uint32_t *patterns;
    size_t count;
    Loss loss;
} Reach;

static bool goes_first(const Node *node, uint8_t bin)
{
    return (uint8_t)(bin - node->low) <= node->more;
}

static Loss plus(Loss a, Loss b)
{
    return (Loss){a.slope + b.slope, a.curvature + b.curvature};
}

static Loss minus(Loss a, Loss b)
{
    return (Loss){a.slope - b.slope, a.curvature - b.curvature};
}

/* Twice the fall in loss that a leaf's full step would bring. */
static double promise(Loss loss)
{
    return loss.slope * loss.slope / (loss.curvature + RIDGE);
}

static void fill_histogram(const Fitting *fitting, Reach reach, Loss *restrict histogram)
{
    size_t width = fitting->boost->width;
    memset(histogram, 0, fitting->bin_total * sizeof *histogram);
    for (size_t i = 0; i < reach.count; i++) {
        const uint32_t *row = fitting->rows + reach.patterns[i] * width;
        Loss loss = fitting->losses[reach.patterns[i]];
#pragma GCC unroll 4
        for (size_t column = 0; column < width; column++) {
            Loss *cell = (Loss *)((char *)histogram + row[column]);
            *cell = plus(*cell, loss);
        }
    }
}

static void subtract_histogram(Loss *restrict whole, const Loss *restrict part, size_t count)
{
#pragma GCC unroll 4
    for (size_t bin = 0; bin < count; bin++)
        whole[bin] = minus(whole[bin], part[bin]);
}

/* The search for a node's split. */
typedef struct {
    Loss whole;
    double spread, mean; /* both sides' curvature with their ridges, and the slope for each unit */
    double best;         /* the promise to beat */
    double bar;          /* see may_beat */
    Node split;
    Loss first;
} Contest;

static void raise_bar(Contest *contest, double best)
{
    contest->best = best;
    contest->bar = best * (1 - ROUNDING) / contest->spread - contest->mean * contest->mean;
}

/* The sum of both sides' promises, rearranged so that it takes no division to rule most out. */
static bool may_beat(const Contest *contest, Loss side)
{
    double own = side.curvature + RIDGE, excess = side.slope - contest->mean * own;
    return excess * excess > contest->bar * own * (contest->spread - own);
}

static inline void try_split(Contest *contest, Loss side, Node split)
{
    if (G_LIKELY(!may_beat(contest, side)))
        return;
    Loss rest = minus(contest->whole, side);
    double both = promise(side) + promise(rest);
    if (side.curvature < LEAST_CURVATURE || rest.curvature < LEAST_CURVATURE ||
        both <= contest->best)
        return;
    raise_bar(contest, both);
    contest->split = split;
    contest->first = side;
}

/* Tries each threshold of a number, and each nominal value against the rest. */
static bool find_split(const Fitting *fitting, const Loss *histogram, Loss whole, Node *split,
                       Loss *first)
{
    double least = promise(whole) + LEAST_GAIN, spread = whole.curvature + 2 * RIDGE;
    Contest contest = {.whole = whole, .spread = spread, .mean = whole.slope / spread};
    raise_bar(&contest, least);
    for (uint32_t column = 0; column < fitting->boost->width; column++) {
        const Binning *binning = &fitting->boost->binnings[column];
        const Loss *cells = histogram + fitting->offsets[column];
        Loss below = {};
        for (size_t bin = 0; binning->named && bin < binning->bin_count; bin++)
            try_split(&contest, cells[bin], (Node){.column = column, .low = bin});
        for (size_t bin = 0; !binning->named && bin < binning->bin_count; bin++) {
            below = plus(below, cells[bin]);
            try_split(&contest, below, (Node){.column = column, .more = bin});
        }
    }
    *split = contest.split;
    *first = contest.first;
    return contest.best > least;
}

/* Moves the patterns of the first child to the front, and returns their number. */
static size_t partition(const Fitting *fitting, Node split, Reach reach)
{
    const uint8_t *bins = fitting->columns + split.column * fitting->pattern_count;
    uint32_t *patterns = reach.patterns, displaced = *patterns;
    size_t first = 0;
    for (size_t i = 0; i < reach.count; i++) {
        uint32_t pattern = patterns[i];
        patterns[i] = displaced;
        patterns[first] = pattern;
        /* This is patterns[first] of the next turn, got without waiting for the store above. */
        uint32_t moves = goes_first(&split, bins[pattern]);
        displaced = pattern + moves * (patterns[first + 1] - pattern);
        first += moves;
    }
    return first;
}

static uint32_t add_nodes(Boost *boost, size_t count)
{
    g_array_set_size(boost->nodes, boost->nodes->len + count);
    return boost->nodes->len - count;
}

static void make_leaf(const Fitting *fitting, Reach reach)
{
    float step = -LEARNING_RATE * reach.loss.slope / (reach.loss.curvature + RIDGE);
    g_array_index(fitting->boost->nodes, Node, reach.node) =
        (Node){.children = reach.node, .more = UINT8_MAX, .step = step};
    double factor = exp(step);
    for (size_t i = 0; i < reach.count; i++)
        fitting->odds[reach.patterns[i]] *= factor;
}

static bool may_split(Reach reach, size_t depth)
{
    return depth < DEPTH && reach.loss.curvature >= 2 * LEAST_CURVATURE * (1 - ROUNDING);
}

/* Uses up `histogram`. Only the smaller child's is counted: the other's is what remains. */
static void grow(const Fitting *fitting, Reach reach, Loss *histogram, size_t depth)
{
    Node split = {};
    Loss loss = {};
    if (!may_split(reach, depth) || !find_split(fitting, histogram, reach.loss, &split, &loss)) {
        make_leaf(fitting, reach);
        return;
    }
    split.children = add_nodes(fitting->boost, 2);
    g_array_index(fitting->boost->nodes, Node, reach.node) = split;
    size_t first = partition(fitting, split, reach);
    Reach children[] = {
        {split.children, reach.patterns, first, loss},
        {split.children + 1, reach.patterns + first, reach.count - first, minus(reach.loss, loss)},
    };
    size_t smaller = children[1].count < children[0].count;
    Loss *counted = fitting->histograms + (depth + 1) * fitting->bin_total;
    if (may_split(children[0], depth + 1) || may_split(children[1], depth + 1)) {
        fill_histogram(fitting, children[smaller], counted);
        subtract_histogram(histogram, counted, fitting->bin_total);
    }
    grow(fitting, children[smaller], counted, depth + 1);
    grow(fitting, children[!smaller], histogram, depth + 1);
}

/* Lists the training patterns in `patterns`, and notes the loss of each. */
static Reach start_tree(const Fitting *fitting, const Training *training, size_t label,
                        uint32_t *patterns)
{
    Reach all = {.node = add_nodes(fitting->boost, 1), .patterns = patterns};
    for (uint32_t pattern = 0; pattern < training->data->pattern_count; pattern++) {
        double weight = training->weights[pattern];
        if (weight == 0)
            continue;
        double against = 1 / (1 + fitting->odds[pattern]), expected = weight * (1 - against);
        fitting->losses[pattern] =
            (Loss){expected - training_counts(training, pattern)[label], expected * against};
        all.loss = plus(all.loss, fitting->losses[pattern]);
        patterns[all.count++] = pattern;
    }
    return all;
}

static Forest fit_forest(const Fitting *fitting, const Training *training, size_t label)
{
    double members = training->class_sizes[label];
    double odds = (members + 0.5) / (training->size - members + 0.5);
    for (size_t pattern = 0; pattern < training->data->pattern_count; pattern++)
        fitting->odds[pattern] = odds;
    Forest forest = {.start = log(odds)};
    g_autofree uint32_t *patterns = g_new0(uint32_t, training->data->pattern_count + 1);
    while (forest.tree_count < ROUNDS && !is_stopped(training->stop)) {
        Reach all = start_tree(fitting, training, label, patterns);
        fill_histogram(fitting, all, fitting->histograms);
        grow(fitting, all, fitting->histograms, 0);
        forest.roots[forest.tree_count++] = all.node;
        if (g_array_index(fitting->boost->nodes, Node, all.node).children == all.node)
            break;
    }
    return forest;
}

/* Leaves out an attribute that is so nearly constant that no split could part enough from it. */
static void fit_binnings(Fitting *fitting, const Training *training)
{
    Boost *boost = fitting->boost;
    for (size_t attribute = 0; attribute < training->data->attribute_count; attribute++) {
        Binning binning = binning_fit(training, attribute);
        uint8_t *bins = fitting->columns + boost->width * fitting->pattern_count;
        uint32_t others = training->size - binning_apply(&binning, training, bins);
        if (others * EXAMPLE_CURVATURE < LEAST_CURVATURE) {
            binning_clear(&binning);
            continue;
        }
        fitting->offsets[boost->width] = fitting->bin_total;
        fitting->bin_total += binning.bin_count;
        boost->binnings[boost->width++] = binning;
    }
    for (size_t pattern = 0; pattern < fitting->pattern_count; pattern++)
        for (size_t column = 0; column < boost->width; column++)
            fitting->rows[pattern * boost->width + column] =
                sizeof(Loss) * (fitting->offsets[column] +
                                fitting->columns[column * fitting->pattern_count + pattern]);
}

static void *boost_train(const Training *training, [[maybe_unused]] const ClassifyOptions *options)
{
    const Dataset *data = training->data;
    Boost *boost = g_new(Boost, 1);
    *boost = (Boost){
        .class_count = data->class_count,
        .binnings = g_new(Binning, data->attribute_count),
        .nodes = g_array_new(false, false, sizeof(Node)),
        .forests = g_new(Forest, data->class_count),
        .forest_count = data->class_count == 2 ? 1 : data->class_count,
    };
    g_autofree uint8_t *columns = g_new(uint8_t, data->pattern_count * data->attribute_count);
    g_autofree uint32_t *rows = g_new(uint32_t, data->pattern_count * data->attribute_count);
    g_autofree size_t *offsets = g_new(size_t, data->attribute_count);
    g_autofree double *odds = g_new0(double, data->pattern_count);
    g_autofree Loss *losses = g_new0(Loss, data->pattern_count);
    Fitting fitting = {boost,   data->pattern_count, columns,         rows,
                       offsets, .odds = odds,        .losses = losses};
    fit_binnings(&fitting, training);
    g_autofree Loss *histograms = g_new0(Loss, (DEPTH + 1) * fitting.bin_total + 1);
    fitting.histograms = histograms;
    for (size_t label = 0; label < boost->forest_count; label++)
        boost->forests[label] = fit_forest(&fitting, training, label);
    return boost;
}

/* Goes down all trees a level at a time, so that no step waits for the one before. */
static double forest_probability(const Boost *boost, const Forest *forest, const uint8_t *bins)
{
    const Node *nodes = (const Node *)boost->nodes->data;
    size_t count = forest->tree_count;
    uint32_t at[ROUNDS];
    memcpy(at, forest->roots, sizeof at);
    for (size_t depth = 0; depth < DEPTH; depth++) {
        for (size_t tree = 0; tree < count; tree++) {
            const Node *node = &nodes[at[tree]];
            at[tree] = node->children + !goes_first(node, bins[node->column]);
        }
    }
    double log_odds = forest->start;
    for (size_t tree = 0; tree < count; tree++)
        log_odds += nodes[at[tree]].step;
    return 1 / (1 + exp(-log_odds));
}

static void boost_predict(const void *model, const double *values, double *probabilities)
{
    const Boost *boost = model;
    g_autofree uint8_t *bins = g_new0(uint8_t, boost->width + 1); /* a leaf looks at the first */
    for (size_t column = 0; column < boost->width; column++)
        bins[column] =
            binning_find(&boost->binnings[column], values[boost->binnings[column].attribute]);
    for (size_t label = 0; label < boost->forest_count; label++)
        probabilities[label] = forest_probability(boost, &boost->forests[label], bins);
    if (boost->forest_count < boost->class_count)
        probabilities[1] = 1 - probabilities[0];
    probabilities_normalise(probabilities, boost->class_count);
}

static void boost_free(void *model)
{
    Boost *boost = model;
    for (size_t column = 0; column < boost->width; column++)
        binning_clear(&boost->binnings[column]);
    g_array_unref(boost->nodes);
    g_free(boost->binnings);
    g_free(boost->forests);
    g_free(boost);
}

const Learner BOOST_LEARNER = {boost_train, boost_predict, boost_free};
