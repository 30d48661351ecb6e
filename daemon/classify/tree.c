/* C4.5 as in Weka's J48: a tree is grown by gain ratio, and then pruned by a pessimistic estimate
 * of its errors. */
#include <math.h>
#include <string.h>

#include "daemon/classify/learner.h"
#include "daemon/classify/tree_split.h"

/* Pruning takes a leaf's error rate to be so high that fewer errors than were seen would have this
 * probability. The score is the normal deviate with that tail. */
constexpr double CONFIDENCE = 0.25;
constexpr double CONFIDENCE_SCORE = 0.6744897501960817;

/* The errors that a smaller tree may add, and those that a test must save on the training set. */
constexpr double PRUNING_SLACK = 0.1;
constexpr double COLLAPSE_SLACK = 1e-3;

/* Keeps the recursion within a thread's stack, whatever the data. */
constexpr int DEPTH_LIMIT = 1000;

typedef struct Node {
    Split split;
    struct Node **children; /* per branch; nullptr for one that no case has taken */
    double weight;
    double classes[]; /* the weight by class */
} Node;

typedef struct {
    size_t class_count;
    Node *root;
} Tree;

static Node *node_new(size_t class_count)
{
    return g_malloc0(sizeof(Node) + class_count * sizeof(double));
}

static void node_free(Node *node)
{
    if (!node)
        return;
    for (size_t branch = 0; branch < node->split.branch_count; branch++)
        node_free(node->children[branch]);
    g_free(node->children);
    g_free(node);
}

/* Gives a node the test and the children of `heir`, which is freed. */
static void replace_subtree(Node *node, Node *heir)
{
    Node former = *node;
    node->split = heir->split;
    node->children = heir->children;
    *heir = former;
    node_free(heir);
}

static void weigh(const Dataset *data, Node *node, const GArray *cases)
{
    memset(node->classes, 0, data->class_count * sizeof(double));
    node->weight = 0;
    for (size_t i = 0; i < cases->len; i++) {
        const Case *item = &g_array_index(cases, Case, i);
        node->classes[item->label] += item->weight;
        node->weight += item->weight;
    }
}

static double leaf_errors(const Dataset *data, const Node *node)
{
    return node->weight - node->classes[probabilities_best(node->classes, data->class_count)];
}

static size_t branch_of(const Split *split, double value)
{
    return isnan(split->threshold) ? (size_t)value : value > split->threshold;
}

/* The cases of one branch, which the caller takes over. */
typedef struct {
    GArray *cases; /* nullptr when there are none */
    double known_weight;
    uint32_t known_count;
} Part;

/* A case without a value goes down every branch, in the shares of those that have one. */
static void share_out(Case item, Part *parts, size_t count, double known_weight)
{
    for (Part *part = parts; part < parts + count; part++) {
        Case piece = item;
        piece.weight *= known_weight > 0 ? part->known_weight / known_weight : 1.0 / count;
        if (piece.weight == 0)
            continue;
        if (!part->cases)
            part->cases = g_array_new(false, false, sizeof(Case));
        g_array_append_val(part->cases, piece);
    }
}

static Part *divide(const Dataset *data, const Split *split, const GArray *cases)
{
    const Case *items = (const Case *)cases->data;
    Part *parts = g_new0(Part, split->branch_count);
    g_autofree Part **taken = g_new(Part *, cases->len);
    double known_weight = 0;
    for (size_t i = 0; i < cases->len; i++) {
        double value = dataset_pattern(data, items[i].pattern)[split->attribute];
        taken[i] = isnan(value) ? nullptr : &parts[branch_of(split, value)];
        if (taken[i]) {
            taken[i]->known_count++;
            taken[i]->known_weight += items[i].weight;
            known_weight += items[i].weight;
        }
    }
    for (Part *part = parts; part < parts + split->branch_count; part++)
        if (part->known_count > 0)
            part->cases =
                g_array_set_size(g_array_new(false, false, sizeof(Case)), part->known_count);
    for (size_t i = cases->len; i-- > 0;) {
        if (taken[i])
            g_array_index(taken[i]->cases, Case, --taken[i]->known_count) = items[i];
        else
            share_out(items[i], parts, split->branch_count, known_weight);
    }
    return parts;
}

/* Takes `cases`, and returns the subtree's errors on them. */
static double grow(const Training *training, Splitter *splitter, Node *node, GArray *cases,
                   size_t depth)
{
    const Dataset *data = training->data;
    weigh(data, node, cases);
    double as_leaf = leaf_errors(data, node), as_tree = 0;
    if (as_leaf > TREE_EPSILON && depth < DEPTH_LIMIT && !is_stopped(training->stop))
        node->split = splitter_choose(splitter, cases, node->weight, node->classes);
    g_autofree Part *parts = node->split.branch_count ? divide(data, &node->split, cases) : nullptr;
    g_array_unref(cases);
    if (!parts)
        return as_leaf;
    node->children = g_new0(Node *, node->split.branch_count);
    for (size_t branch = 0; branch < node->split.branch_count; branch++) {
        if (!parts[branch].cases)
            continue;
        node->children[branch] = node_new(data->class_count);
        as_tree += grow(training, splitter, node->children[branch], parts[branch].cases, depth + 1);
    }
    if (as_tree < as_leaf - COLLAPSE_SLACK)
        return as_tree;
    replace_subtree(node, node_new(0));
    return as_leaf;
}

/* The upper confidence limit of the errors among `weight` cases. */
static double pessimistic(double weight, double errors)
{
    if (errors < 1) {
        double flawless = weight * (1 - pow(CONFIDENCE, 1 / weight));
        return flawless + errors * (pessimistic(weight, 1) - flawless);
    }
    if (errors + 0.5 >= weight)
        return MAX(weight, errors);
    double rate = (errors + 0.5) / weight, spread = CONFIDENCE_SCORE * CONFIDENCE_SCORE / weight;
    return weight * (rate + spread / 2 + sqrt(spread * (rate - rate * rate + spread / 4))) /
           (1 + spread);
}

static double expected_as_leaf(const Dataset *data, const Node *node)
{
    return node->weight < TREE_EPSILON ? 0 : pessimistic(node->weight, leaf_errors(data, node));
}

/* The errors to expect of a subtree, which may be nullptr, if it had been given these cases. */
static double expected_with(const Dataset *data, const Node *node, const GArray *cases)
{
    if (!node || node->split.branch_count == 0) {
        g_autofree Node *leaf = node_new(data->class_count);
        weigh(data, leaf, cases);
        return expected_as_leaf(data, leaf);
    }
    g_autofree Part *parts = divide(data, &node->split, cases);
    double errors = 0;
    for (size_t branch = 0; branch < node->split.branch_count; branch++) {
        g_autoptr(GArray) part = parts[branch].cases;
        errors += part ? expected_with(data, node->children[branch], part) : 0;
    }
    return errors;
}

static Node **largest_child(const Node *node)
{
    Node **largest = node->children;
    for (Node **child = largest; child < node->children + node->split.branch_count; child++)
        if (*child && (!*largest || (*child)->weight > (*largest)->weight - TREE_EPSILON))
            largest = child;
    return largest;
}

static double prune(const Training *training, Node *node, const GArray *cases);

static double prune_children(const Training *training, Node *node, const GArray *cases)
{
    g_autofree Part *parts = divide(training->data, &node->split, cases);
    double errors = 0;
    for (size_t branch = 0; branch < node->split.branch_count; branch++) {
        g_autoptr(GArray) part = parts[branch].cases;
        Node **child = &node->children[branch];
        if (!part) {
            g_clear_pointer(child, node_free);
            continue;
        }
        if (!*child)
            *child = node_new(training->data->class_count);
        errors += prune(training, *child, part);
    }
    return errors;
}

/* Puts a leaf or the largest branch in a subtree's place where that is expected to do as well.
 * Returns the errors to expect of what is left. */
static double prune(const Training *training, Node *node, const GArray *cases)
{
    const Dataset *data = training->data;
    weigh(data, node, cases);
    double as_leaf = expected_as_leaf(data, node);
    while (node->split.branch_count > 0 && !is_stopped(training->stop)) {
        double as_tree = prune_children(training, node, cases);
        Node **largest = largest_child(node);
        double as_branch = expected_with(data, *largest, cases);
        if (as_leaf <= MIN(as_tree, as_branch) + PRUNING_SLACK)
            replace_subtree(node, node_new(0));
        else if (as_branch <= as_tree + PRUNING_SLACK)
            replace_subtree(node, g_steal_pointer(largest));
        else
            return as_tree;
    }
    return as_leaf;
}

static void *tree_train(const Training *training, [[maybe_unused]] const ClassifyOptions *options)
{
    Tree *tree = g_new(Tree, 1);
    *tree = (Tree){training->data->class_count, node_new(training->data->class_count)};
    g_autoptr(Splitter) splitter = splitter_new(training);
    grow(training, splitter, tree->root, g_array_copy(training->cases), 0);
    prune(training, tree->root, training->cases);
    return tree;
}

/* Adds `share` of what a subtree says. A branch that no case took answers as its parent. */
static void consult(const Tree *tree, const Node *node, const double *values, double share,
                    double *probabilities)
{
    const Split *split = &node->split;
    double value = values[split->attribute];
    if (split->branch_count > 0 && isnan(value)) {
        for (Node **child = node->children; child < node->children + split->branch_count; child++)
            if (*child)
                consult(tree, *child, values, share * (*child)->weight / node->weight,
                        probabilities);
    } else if (split->branch_count > 0 && node->children[branch_of(split, value)]) {
        consult(tree, node->children[branch_of(split, value)], values, share, probabilities);
    } else {
        for (size_t label = 0; label < tree->class_count; label++)
            probabilities[label] += share * node->classes[label] / node->weight;
    }
}

static void tree_predict(const void *model, const double *values, double *probabilities)
{
    const Tree *tree = model;
    memset(probabilities, 0, tree->class_count * sizeof *probabilities);
    consult(tree, tree->root, values, 1, probabilities);
}

static void tree_free(void *model)
{
    Tree *tree = model;
    node_free(tree->root);
    g_free(tree);
}

const Learner TREE_LEARNER = {tree_train, tree_predict, tree_free};
