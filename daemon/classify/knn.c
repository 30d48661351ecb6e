/* Weka's IBk: the k nearest examples vote, and so does every other that is as near as the k-th.
 * Numbers are scaled by the training range, and two nominal values differ by 0 or 1. */
#include <math.h>
#include <string.h>

#include "daemon/classify/learner.h"
#include "daemon/classify/point_tree.h"

/* Squared distances within this share of each other are a tie that rounding has split. */
constexpr double TIE_TOLERANCE = 1e-9;

/* What the tree's single precision can add to a squared distance, with a wide margin. */
constexpr double TREE_TOLERANCE = 1e-4;

typedef struct {
    size_t attribute;
    double low, scale; /* a number x lies at (x - low) * scale */
} Axis;

typedef struct {
    size_t class_count, neighbors;
    double prior; /* each class's share of the vote before any neighbour is counted */
    Axis *axes;   /* the numeric ones first */
    size_t numeric, width;
    double *points;   /* a row of `width` coordinates per training pattern */
    uint32_t *counts; /* a row of `class_count` per training pattern */
    PointTree *tree;
} Knn;

static Axis fit_range(const Training *training, size_t attribute)
{
    const Levels *levels = &training->levels[attribute];
    if (levels->count == 0)
        return (Axis){.attribute = attribute};
    double low = levels->values[0], high = levels->values[levels->count - 1];
    return (Axis){attribute, low, high > low ? 1 / (high - low) : 0};
}

static void fit_axes(Knn *knn, const Training *training)
{
    knn->width = training->data->attribute_count;
    knn->axes = g_new(Axis, knn->width);
    size_t first_nominal = knn->width;
    for (size_t attribute = 0; attribute < knn->width; attribute++) {
        if (training->data->attributes[attribute].value_count == 0)
            knn->axes[knn->numeric++] = fit_range(training, attribute);
        else
            knn->axes[--first_nominal] = (Axis){.attribute = attribute, .scale = 1};
    }
}

static void place(const Knn *knn, const double *values, double *point)
{
    for (size_t i = 0; i < knn->width; i++) {
        const Axis *axis = &knn->axes[i];
        point[i] = (values[axis->attribute] - axis->low) * axis->scale;
    }
}

static void *knn_train(const Training *training, const ClassifyOptions *options)
{
    const Dataset *data = training->data;
    Knn *knn = g_new(Knn, 1);
    *knn = (Knn){
        .class_count = data->class_count,
        .neighbors = MIN(options->neighbors, training->size),
        .prior = 1.0 / training->size,
        .points = g_new(double, data->pattern_count * data->attribute_count),
        .counts = g_new(uint32_t, data->pattern_count * data->class_count),
    };
    fit_axes(knn, training);
    size_t count = 0;
    for (size_t pattern = 0; pattern < data->pattern_count; pattern++) {
        if (training->weights[pattern] == 0)
            continue;
        place(knn, dataset_pattern(data, pattern), knn->points + count * knn->width);
        memcpy(knn->counts + count * knn->class_count, training_counts(training, pattern),
               knn->class_count * sizeof(uint32_t));
        count++;
    }
    knn->tree = point_tree_new(knn->points, count, knn->numeric, knn->width);
    return knn;
}

/* A missing number is taken to be as far from the other as the range allows. */
static double gap_to_missing(double a, double b)
{
    double known = isnan(a) ? b : a;
    return isnan(known) ? 1 : MAX(known, 1 - known);
}

typedef struct {
    double squared;
    const uint32_t *counts;
} Candidate;

typedef struct {
    const Knn *knn;
    const double *query;
    const uint32_t *named; /* the nominal axes on which the query has a value */
    size_t named_count;
    double *nearest;    /* the k smallest squared distances so far, rising */
    GArray *candidates; /* all that were within reach when they were met */
} Neighbourhood;

static double squared_distance(const Neighbourhood *around, const double *point)
{
    const Knn *knn = around->knn;
    const double *query = around->query;
    double squared = 0;
    for (size_t i = 0; i < knn->numeric; i++) {
        double gap = query[i] - point[i];
        if (isnan(gap))
            gap = gap_to_missing(query[i], point[i]);
        squared += gap * gap;
    }
    /* A missing nominal value differs even from another, so sparse rows are quick to compare. */
    size_t differing = knn->width - knn->numeric;
    for (size_t i = 0; i < around->named_count; i++)
        differing -= query[around->named[i]] == point[around->named[i]];
    return squared + differing;
}

static double reach(const Neighbourhood *around)
{
    return around->nearest[around->knn->neighbors - 1] * (1 + TIE_TOLERANCE);
}

static void admit(Neighbourhood *around, Candidate candidate)
{
    const Knn *knn = around->knn;
    g_array_append_val(around->candidates, candidate);
    size_t weight = 0, rank = knn->neighbors;
    for (size_t label = 0; label < knn->class_count; label++)
        weight += candidate.counts[label];
    for (; rank > 0 && around->nearest[rank - 1] > candidate.squared; rank--)
        if (rank - 1 + weight < knn->neighbors)
            around->nearest[rank - 1 + weight] = around->nearest[rank - 1];
    for (size_t i = rank; i < MIN(rank + weight, knn->neighbors); i++)
        around->nearest[i] = candidate.squared;
}

static float consider(uint32_t point, void *context)
{
    Neighbourhood *around = context;
    const Knn *knn = around->knn;
    double squared = squared_distance(around, knn->points + point * knn->width);
    if (squared <= reach(around))
        admit(around, (Candidate){squared, knn->counts + point * knn->class_count});
    return reach(around) * (1 + TREE_TOLERANCE) + TREE_TOLERANCE * TREE_TOLERANCE;
}

static void knn_predict(const void *model, const double *values, double *probabilities)
{
    const Knn *knn = model;
    g_autofree double *query = g_new(double, knn->width);
    g_autofree double *nearest = g_new(double, knn->neighbors);
    g_autoptr(GArray) candidates =
        g_array_sized_new(false, false, sizeof(Candidate), 4 * knn->neighbors);
    place(knn, values, query);
    for (size_t i = 0; i < knn->neighbors; i++)
        nearest[i] = INFINITY;
    g_autofree uint32_t *named = g_new(uint32_t, knn->width);
    Neighbourhood around = {knn, query, named, 0, nearest, candidates};
    for (size_t i = knn->numeric; i < knn->width; i++)
        if (!isnan(query[i]))
            named[around.named_count++] = i;
    point_tree_search(knn->tree, query, consider, &around);

    for (size_t label = 0; label < knn->class_count; label++)
        probabilities[label] = 0;
    for (size_t i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        for (size_t label = 0; label < knn->class_count && candidate->squared <= reach(&around);
             label++)
            probabilities[label] += candidate->counts[label];
    }
    /* Added last, so that equal counts give exactly equal probabilities. */
    for (size_t label = 0; label < knn->class_count; label++)
        probabilities[label] += knn->prior;
    probabilities_normalise(probabilities, knn->class_count);
}

static void knn_free(void *model)
{
    Knn *knn = model;
    point_tree_free(knn->tree);
    g_free(knn->axes);
    g_free(knn->points);
    g_free(knn->counts);
    g_free(knn);
}

const Learner KNN_LEARNER = {knn_train, knn_predict, knn_free};
