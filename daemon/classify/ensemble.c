#include "daemon/classify/ensemble.h"

#include <math.h>
#include <string.h>

#include "daemon/classify/folds.h"
#include "daemon/classify/learner.h"
#include "daemon/classify/model.h"
#include "daemon/classify/vote.h"
#include "daemon/math/parallel.h"

/* Standard errors by which a ROC area must pass a half. More than the usual two, since several
 * models get a try and one visitor's sessions are not independent. */
#define CHANCE_MARGIN 3

enum {
    KNN,
    BAYES_NET,
    MAJORITY,
    LEARNER_COUNT
};

static const Learner *const LEARNERS[LEARNER_COUNT] = {
    [KNN] = &KNN_LEARNER,
    [BAYES_NET] = &BAYES_NET_LEARNER,
    [MAJORITY] = &MAJORITY_LEARNER,
};

/* A model is one learner, or a vote of several. */
typedef struct {
    const char *name;
    bool members[LEARNER_COUNT];
} Recipe;

static const Recipe MODELS[] = {
    {"knn", {[KNN] = true}},
    {"bn", {[BAYES_NET] = true}},
    {"vote:knn+bn", {[KNN] = true, [BAYES_NET] = true}},
    {"majority", {[MAJORITY] = true}},
};

#define MODEL_COUNT G_N_ELEMENTS(MODELS)

typedef struct {
    const Dataset *data;
    const ClassifyOptions *options;
    const atomic_bool *stop;
    const uint8_t *folds;
    double *probabilities[LEARNER_COUNT]; /* per example, from the fold that did not train on it */
    double build_seconds[LEARNER_COUNT][FOLD_COUNT];
    Comparison *comparison;
} Validation;

static bool is_stopped(const Validation *validation)
{
    return validation->stop && *validation->stop;
}

static void predict_fold(Validation *validation, size_t learner, const void *model, size_t fold)
{
    const Dataset *data = validation->data;
    g_autofree const double **known = g_new0(const double *, data->pattern_count);
    for (size_t i = 0; i < data->example_count && !is_stopped(validation); i++) {
        if (validation->folds[i] != fold)
            continue;
        uint32_t pattern = data->examples[i].pattern;
        double *row = validation->probabilities[learner] + i * data->class_count;
        if (known[pattern])
            memcpy(row, known[pattern], data->class_count * sizeof *row);
        else
            LEARNERS[learner]->predict(model, dataset_pattern(data, pattern), row);
        known[pattern] = row;
    }
}

static void validate_fold(size_t fold, unsigned worker G_GNUC_UNUSED, void *context)
{
    Validation *validation = context;
    const Dataset *data = validation->data;
    g_autoptr(Training) training = training_new(data);
    for (size_t i = 0; i < data->example_count; i++)
        if (validation->folds[i] != fold)
            training_add(training, &data->examples[i]);

    for (size_t learner = 0; learner < LEARNER_COUNT && !is_stopped(validation); learner++) {
        int64_t start = g_get_monotonic_time();
        void *model = LEARNERS[learner]->train(training, validation->options);
        validation->build_seconds[learner][fold] =
            (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
        predict_fold(validation, learner, model, fold);
        LEARNERS[learner]->free(model);
    }
}

static double *combine_members(const Validation *validation, const Recipe *model)
{
    size_t width = validation->data->class_count, members = 0;
    size_t cells = validation->data->example_count * width;
    for (size_t learner = 0; learner < LEARNER_COUNT; learner++)
        members += model->members[learner];
    VoteRule rule = members > 1 ? validation->options->vote : VOTE_MEAN;

    double *tally = g_new0(double, cells);
    for (size_t row = 0; row < cells; row += width) {
        for (size_t learner = 0; learner < LEARNER_COUNT; learner++)
            if (model->members[learner])
                vote_cast(rule, validation->probabilities[learner] + row, width, tally + row);
        probabilities_normalise(tally + row, width);
    }
    return tally;
}

/* How far luck moves a ROC area: the standard error of the Mann-Whitney statistic. */
static double chance_spread(const Dataset *data, const Metrics *metrics)
{
    double total = data->example_count, spread = 0;
    for (size_t label = 0; label < data->class_count; label++) {
        double size = metrics->classes[label].size;
        if (size > 0)
            spread += size / total * sqrt((total + 1) / (12 * size * (total - size)));
    }
    return spread;
}

static void score_model(size_t index, unsigned worker G_GNUC_UNUSED, void *context)
{
    const Validation *validation = context;
    ModelResult *result = &validation->comparison->models[index];
    g_autofree double *probabilities = combine_members(validation, &MODELS[index]);
    result->metrics = metrics_new(validation->data, probabilities);
    result->beats_chance = result->metrics->weighted[MEASURE_ROC_AREA] >
                           0.5 + CHANCE_MARGIN * chance_spread(validation->data, result->metrics);
    for (size_t learner = 0; learner < LEARNER_COUNT; learner++)
        for (size_t fold = 0; fold < FOLD_COUNT && MODELS[index].members[learner]; fold++)
            result->build_seconds += validation->build_seconds[learner][fold] / FOLD_COUNT;
}

static void rank_models(Comparison *comparison)
{
    for (size_t index = 0; index < MODEL_COUNT; index++)
        if (MODELS[index].members[MAJORITY])
            comparison->served = comparison->floor = &comparison->models[index];
    for (ModelResult *model = comparison->models; model < comparison->models + MODEL_COUNT;
         model++) {
        const Metrics *metrics = model->metrics;
        model->beats_floor =
            model->beats_chance && metrics->accuracy > comparison->floor->metrics->accuracy;
        if (metrics->weighted[MEASURE_ROC_AREA] >
            comparison->served->metrics->weighted[MEASURE_ROC_AREA])
            comparison->served = model;
    }
}

/* Why the examples cannot be cross-validated, or NULL. */
static const char *find_obstacle(const Dataset *data)
{
    if (data->example_count < FOLD_COUNT)
        return "too few sessions: each of the " G_STRINGIFY(FOLD_COUNT) " folds needs one";
    bool classes_differ = false, groups_differ = false;
    for (size_t i = 1; i < data->example_count; i++) {
        classes_differ |= data->examples[i].label != data->examples[0].label;
        groups_differ |= data->examples[i].group != data->examples[0].group;
    }
    if (!classes_differ)
        return "all sessions are of one class, so there is nothing to tell apart";
    return groups_differ ? NULL : "all sessions are in one fold, so none is left to train on";
}

Comparison *ensemble_compare(const Dataset *data, const ClassifyOptions *options, uint64_t seed,
                             const atomic_bool *stop)
{
    g_autoptr(Comparison) comparison =
        g_malloc0(sizeof(Comparison) + MODEL_COUNT * sizeof(ModelResult));
    comparison->model_count = MODEL_COUNT;
    for (size_t index = 0; index < MODEL_COUNT; index++)
        comparison->models[index].name = MODELS[index].name;
    comparison->reason = find_obstacle(data);
    if (comparison->reason)
        return g_steal_pointer(&comparison);

    g_autofree uint8_t *folds = folds_deal(data, seed);
    size_t cells = data->example_count * data->class_count;
    g_autofree double *probabilities = g_new(double, LEARNER_COUNT *cells);
    Validation validation = {
        .data = data, .options = options, .stop = stop, .folds = folds, .comparison = comparison};
    for (size_t learner = 0; learner < LEARNER_COUNT; learner++)
        validation.probabilities[learner] = probabilities + learner * cells;
    parallel_for(FOLD_COUNT, validate_fold, &validation);
    if (is_stopped(&validation))
        return NULL;
    parallel_for(MODEL_COUNT, score_model, &validation);
    rank_models(comparison);
    comparison->probabilities =
        combine_members(&validation, &MODELS[comparison->served - comparison->models]);
    return g_steal_pointer(&comparison);
}

void comparison_free(Comparison *comparison)
{
    for (size_t index = 0; index < comparison->model_count; index++)
        g_clear_pointer(&comparison->models[index].metrics, metrics_free);
    g_free(comparison->probabilities);
    g_free(comparison);
}

struct Model {
    size_t class_count;
    VoteRule rule;
    void *members[LEARNER_COUNT];
};

Model *model_fit(const char *name, const Dataset *data, const ClassifyOptions *options,
                 uint64_t seed G_GNUC_UNUSED, const atomic_bool *stop)
{
    const Recipe *recipe = MODELS;
    while (recipe < MODELS + MODEL_COUNT && strcmp(recipe->name, name) != 0)
        recipe++;
    if (recipe == MODELS + MODEL_COUNT || (stop && *stop))
        return NULL;
    g_autoptr(Training) training = training_new(data);
    for (size_t i = 0; i < data->example_count; i++)
        training_add(training, &data->examples[i]);
    Model *model = g_new0(Model, 1);
    size_t members = 0;
    for (size_t learner = 0; learner < LEARNER_COUNT; learner++) {
        members += recipe->members[learner];
        if (recipe->members[learner])
            model->members[learner] = LEARNERS[learner]->train(training, options);
    }
    model->class_count = data->class_count;
    model->rule = members > 1 ? options->vote : VOTE_MEAN;
    return model;
}

void model_predict(const Model *model, const double *values, double *probabilities)
{
    g_autofree double *opinion = g_new(double, model->class_count);
    memset(probabilities, 0, model->class_count * sizeof *probabilities);
    for (size_t learner = 0; learner < LEARNER_COUNT; learner++) {
        if (!model->members[learner])
            continue;
        LEARNERS[learner]->predict(model->members[learner], values, opinion);
        vote_cast(model->rule, opinion, model->class_count, probabilities);
    }
    probabilities_normalise(probabilities, model->class_count);
}

void model_free(Model *model)
{
    for (size_t learner = 0; learner < LEARNER_COUNT; learner++)
        if (model->members[learner])
            LEARNERS[learner]->free(model->members[learner]);
    g_free(model);
}
