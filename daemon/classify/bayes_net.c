/* Weka's BayesNet: numbers are cut into intervals, a missing value becomes the commonest one, and
 * K2 (Cooper and Herskovits, 1992) adds parents to a net in which the class is everyone's parent.
 */
#include <math.h>

#include "daemon/classify/discretise.h"
#include "daemon/classify/learner.h"

/* What each cell of a table counts before any example is seen. */
constexpr double ALPHA = 0.5;

/* A parent that would grow a node's table past this many cells is not considered. */
constexpr unsigned TABLE_LIMIT = 1 << 18;

/* A table has a row for each combination of the parents' states, and in it a count for each of the
 * node's own states and each class. */
typedef struct {
    GArray *cuts; /* nullptr for a nominal attribute */
    uint32_t state_count;
    uint32_t commonest;
    GArray *parents; /* size_t: earlier nodes. The class is not listed. */
    size_t row_count;
    double *log_probabilities; /* a table */
} Node;

typedef struct {
    size_t class_count;
    double *log_priors;
    size_t node_count;
    Node *nodes; /* one per attribute */
} BayesNet;

typedef struct {
    const Training *training;
    BayesNet *net;
    uint32_t *states; /* per node, its state in each pattern */
} Fitting;

static uint32_t state_of(const Node *node, double value)
{
    if (isnan(value))
        return node->commonest;
    return node->cuts ? discretise_interval(node->cuts, value) : (uint32_t)value;
}

/* Where the classes' cells for these states begin in a node's table. The nodes' states are
 * `stride` apart. */
static size_t cell_of(const BayesNet *net, size_t index, const uint32_t *states, size_t stride)
{
    const Node *node = &net->nodes[index];
    size_t row = 0;
    for (size_t i = 0; i < node->parents->len; i++) {
        size_t parent = g_array_index(node->parents, size_t, i);
        row = row * net->nodes[parent].state_count + states[parent * stride];
    }
    return (row * node->state_count + states[index * stride]) * net->class_count;
}

static size_t table_size(const BayesNet *net, const Node *node)
{
    return node->row_count * node->state_count * net->class_count;
}

static uint32_t commonest_state(const Training *training, const Node *node, size_t attribute)
{
    g_autofree double *weights = g_new0(double, node->state_count);
    const Levels *levels = &training->levels[attribute];
    for (size_t level = 0; level < levels->count; level++)
        weights[state_of(node, levels_value(levels, level))] +=
            levels_size(levels, level, training->data->class_count);
    return probabilities_best(weights, node->state_count);
}

static void define_node(const Training *training, size_t attribute, Node *node)
{
    node->state_count = training->data->attributes[attribute].value_count;
    if (node->state_count == 0) {
        node->cuts = discretise_cuts(training, attribute);
        node->state_count = node->cuts->len + 1;
    }
    node->commonest = commonest_state(training, node, attribute);
    node->parents = g_array_new(false, false, sizeof(size_t));
    node->row_count = 1;
}

static void find_states(const Fitting *fitting, size_t index)
{
    const Levels *levels = &fitting->training->levels[index];
    g_autofree uint32_t *by_level = g_new(uint32_t, levels->count + 1);
    for (size_t level = 0; level <= levels->count; level++)
        by_level[level] = state_of(&fitting->net->nodes[index], levels_value(levels, level));
    size_t count = fitting->training->data->pattern_count;
    for (size_t pattern = 0; pattern < count; pattern++)
        fitting->states[index * count + pattern] = by_level[levels->indices[pattern]];
}

static double *count_table(const Fitting *fitting, size_t index)
{
    const BayesNet *net = fitting->net;
    const Training *training = fitting->training;
    double *table = g_new0(double, table_size(net, &net->nodes[index]));
    for (size_t i = 0; i < training->cases->len; i++) {
        Case item = g_array_index(training->cases, Case, i);
        const uint32_t *states = fitting->states + item.pattern;
        table[cell_of(net, index, states, training->data->pattern_count) + item.label] +=
            item.weight;
    }
    return table;
}

/* Plain lgamma writes to a global. */
static double log_gamma(double x)
{
    int sign;
    return lgamma_r(x, &sign);
}

/* The log of the Bayesian score of one distribution: `count` cells, `stride` apart. */
static double score_distribution(const double *cells, size_t count, size_t stride)
{
    double score = 0, total = 0;
    for (size_t state = 0; state < count; state++) {
        double seen = cells[state * stride];
        total += seen;
        if (seen > 0)
            score += log_gamma(seen + ALPHA) - log_gamma(ALPHA);
    }
    return total > 0 ? score + log_gamma(count * ALPHA) - log_gamma(total + count * ALPHA) : 0;
}

static double score_node(const Fitting *fitting, size_t index)
{
    const Node *node = &fitting->net->nodes[index];
    size_t class_count = fitting->net->class_count;
    g_autofree double *table = count_table(fitting, index);
    double score = 0;
    for (size_t row = 0; row < node->row_count; row++)
        for (size_t label = 0; label < class_count; label++)
            score += score_distribution(table + row * node->state_count * class_count + label,
                                        node->state_count, class_count);
    return score;
}

static bool may_adopt(const BayesNet *net, const Node *node, size_t parent)
{
    for (size_t i = 0; i < node->parents->len; i++)
        if (g_array_index(node->parents, size_t, i) == parent)
            return false;
    size_t states = net->nodes[parent].state_count;
    return states > 1 && table_size(net, node) * states <= TABLE_LIMIT;
}

static void adopt(const BayesNet *net, Node *node, size_t parent)
{
    g_array_append_val(node->parents, parent);
    node->row_count *= net->nodes[parent].state_count;
}

static double score_with_parent(const Fitting *fitting, size_t index, size_t parent)
{
    Node *node = &fitting->net->nodes[index];
    size_t row_count = node->row_count;
    adopt(fitting->net, node, parent);
    double score = score_node(fitting, index);
    g_array_set_size(node->parents, node->parents->len - 1);
    node->row_count = row_count;
    return score;
}

/* One step of K2. False when no earlier node would raise the score. */
static bool adopt_best_parent(const Fitting *fitting, size_t index)
{
    Node *node = &fitting->net->nodes[index];
    size_t best = index;
    double best_score = score_node(fitting, index);
    for (size_t parent = 0; parent < index; parent++) {
        if (!may_adopt(fitting->net, node, parent))
            continue;
        double score = score_with_parent(fitting, index, parent);
        if (score > best_score) {
            best = parent;
            best_score = score;
        }
    }
    if (best != index)
        adopt(fitting->net, node, best);
    return best != index;
}

/* Turns the counts of one distribution into the logs of its probabilities. */
static void estimate_distribution(double *cells, size_t count, size_t stride)
{
    double total = count * ALPHA;
    for (size_t state = 0; state < count; state++)
        total += cells[state * stride];
    for (size_t state = 0; state < count; state++)
        cells[state * stride] = log((cells[state * stride] + ALPHA) / total);
}

static void fit_node(const Fitting *fitting, size_t index, int64_t parent_limit)
{
    Node *node = &fitting->net->nodes[index];
    size_t class_count = fitting->net->class_count;
    for (int64_t parents = 1; parents < parent_limit; parents++)
        if (!adopt_best_parent(fitting, index))
            break;
    node->log_probabilities = count_table(fitting, index);
    for (size_t row = 0; row < node->row_count; row++)
        for (size_t label = 0; label < class_count; label++)
            estimate_distribution(node->log_probabilities + row * node->state_count * class_count +
                                      label,
                                  node->state_count, class_count);
}

static void *bayes_net_train(const Training *training, const ClassifyOptions *options)
{
    const Dataset *data = training->data;
    BayesNet *net = g_new(BayesNet, 1);
    *net = (BayesNet){
        .class_count = data->class_count,
        .log_priors = g_new(double, data->class_count),
        .node_count = data->attribute_count,
        .nodes = g_new0(Node, data->attribute_count),
    };
    for (size_t label = 0; label < net->class_count; label++)
        net->log_priors[label] = training->class_sizes[label];
    estimate_distribution(net->log_priors, net->class_count, 1);

    g_autofree uint32_t *states = g_new(uint32_t, data->pattern_count * net->node_count);
    Fitting fitting = {training, net, states};
    for (size_t index = 0; index < net->node_count; index++) {
        define_node(training, index, &net->nodes[index]);
        find_states(&fitting, index);
        fit_node(&fitting, index, options->parents);
    }
    return net;
}

static void bayes_net_predict(const void *model, const double *values, double *probabilities)
{
    const BayesNet *net = model;
    g_autofree uint32_t *states = g_new(uint32_t, net->node_count);
    for (size_t index = 0; index < net->node_count; index++)
        states[index] = state_of(&net->nodes[index], values[index]);
    for (size_t label = 0; label < net->class_count; label++)
        probabilities[label] = net->log_priors[label];
    for (size_t index = 0; index < net->node_count; index++) {
        const double *cells = net->nodes[index].log_probabilities + cell_of(net, index, states, 1);
        for (size_t label = 0; label < net->class_count; label++)
            probabilities[label] += cells[label];
    }
    probabilities_from_logs(probabilities, net->class_count);
}

static void bayes_net_free(void *model)
{
    BayesNet *net = model;
    for (Node *node = net->nodes; node < net->nodes + net->node_count; node++) {
        g_clear_pointer(&node->cuts, g_array_unref);
        g_array_unref(node->parents);
        g_free(node->log_probabilities);
    }
    g_free(net->nodes);
    g_free(net->log_priors);
    g_free(net);
}

const Learner BAYES_NET_LEARNER = {bayes_net_train, bayes_net_predict, bayes_net_free};
