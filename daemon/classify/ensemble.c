#include "daemon/classify/ensemble.h"

#include <math.h>

#include "daemon/classify/folds.h"
#include "daemon/classify/recipe.h"
#include "daemon/math/parallel.h"

/* Standard errors by which a ROC area must pass a half. More than the usual two, since several
 * models get a try and one visitor's sessions are not independent. */
constexpr int CHANCE_MARGIN = 3;

typedef struct {
    Stack *stack;
    double stack_seconds;
    double learner_seconds[PANEL_SIZE];
} FoldResult;

typedef struct {
    const Dataset *data;
    const ClassifyOptions *options;
    uint64_t seed;
    const atomic_bool *stop;
    const uint8_t *folds;
    double *opinions; /* of each example, by the panel that did not train on it */
    FoldResult results[FOLD_COUNT];
    Comparison *comparison;
} Validation;

static void validate_learners(Validation *validation, size_t fold)
{
    g_autoptr(Panel) panel =
        panel_hold_out(validation->data, validation->folds, fold, validation->options,
                       validation->stop, validation->opinions);
    for (size_t learner = 0; panel && learner < PANEL_SIZE; learner++)
        validation->results[fold].learner_seconds[learner] = panel->build_seconds[learner];
}

static void train_stack(Validation *validation, size_t fold)
{
    FoldResult *result = &validation->results[fold];
    int64_t start = g_get_monotonic_time();
    result->stack = stack_train(validation->data, validation->folds, fold, validation->options,
                                validation->seed, validation->stop);
    result->stack_seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

/* The stacks come last: they are the shorter tasks, and even out the cores. */
static void run_task(size_t task, [[maybe_unused]] unsigned worker, void *context)
{
    Validation *validation = context;
    if (is_stopped(validation->stop))
        return;
    if (task < FOLD_COUNT)
        validate_learners(validation, task);
    else
        train_stack(validation, task - FOLD_COUNT);
}

static double *combine_members(const Validation *validation, const Recipe *recipe)
{
    size_t width = validation->data->class_count;
    double *probabilities = g_new(double, validation->data->example_count *width);
    for (size_t i = 0; i < validation->data->example_count; i++)
        recipe_combine(
            recipe, validation->options->vote, validation->results[validation->folds[i]].stack,
            validation->opinions + i * PANEL_SIZE * width, width, probabilities + i * width);
    return probabilities;
}

static double mean_build_seconds(const Validation *validation, const Recipe *recipe)
{
    double seconds = 0;
    for (size_t fold = 0; fold < FOLD_COUNT; fold++) {
        const FoldResult *result = &validation->results[fold];
        seconds += recipe->stacked ? result->stack_seconds : 0;
        for (size_t learner = 0; learner < PANEL_SIZE; learner++)
            seconds += recipe->members[learner] ? result->learner_seconds[learner] : 0;
    }
    return seconds / FOLD_COUNT;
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

static void score_model(size_t index, [[maybe_unused]] unsigned worker, void *context)
{
    const Validation *validation = context;
    ModelResult *result = &validation->comparison->models[index];
    g_autofree double *probabilities = combine_members(validation, &RECIPES[index]);
    result->metrics = metrics_new(validation->data, probabilities);
    result->beats_chance = result->metrics->weighted[MEASURE_ROC_AREA] >
                           0.5 + CHANCE_MARGIN * chance_spread(validation->data, result->metrics);
    result->build_seconds = mean_build_seconds(validation, &RECIPES[index]);
}

static void rank_models(Comparison *comparison)
{
    comparison->served = comparison->floor = &comparison->models[RECIPE_COUNT - 1];
    for (ModelResult *model = comparison->models; model < comparison->models + RECIPE_COUNT;
         model++) {
        const Metrics *metrics = model->metrics;
        model->beats_floor =
            model->beats_chance && metrics->accuracy > comparison->floor->metrics->accuracy;
        if (metrics->weighted[MEASURE_ROC_AREA] >
            comparison->served->metrics->weighted[MEASURE_ROC_AREA])
            comparison->served = model;
    }
}

/* Why the examples cannot be cross-validated, or nullptr. */
static const char *find_obstacle(const Dataset *data)
{
    if (data->example_count < FOLD_COUNT)
        return "too few sessions: each of the " G_STRINGIFY(FOLD_COUNT) " folds needs one";
    bool classes_differ = false;
    for (size_t i = 1; i < data->example_count; i++)
        classes_differ |= data->examples[i].label != data->examples[0].label;
    if (!classes_differ)
        return "all sessions are of one class, so there is nothing to tell apart";
    return folds_can_part(data) ? nullptr
                                : "all sessions are in one fold, so none is left to train on";
}

Comparison *ensemble_compare(const Dataset *data, const ClassifyOptions *options, uint64_t seed,
                             const atomic_bool *stop)
{
    g_autoptr(Comparison) comparison =
        g_malloc0(sizeof(Comparison) + RECIPE_COUNT * sizeof(ModelResult));
    comparison->model_count = RECIPE_COUNT;
    for (size_t index = 0; index < RECIPE_COUNT; index++)
        comparison->models[index].name = RECIPES[index].name;
    comparison->reason = find_obstacle(data);
    if (comparison->reason)
        return g_steal_pointer(&comparison);

    g_autofree uint8_t *folds = folds_deal(data, FOLD_COUNT, seed);
    g_autofree double *opinions =
        g_new(double, data->example_count * PANEL_SIZE * data->class_count);
    Validation validation = {data, options, seed, stop, folds, opinions, .comparison = comparison};
    parallel_for(2 * FOLD_COUNT, run_task, &validation);
    if (!is_stopped(stop)) {
        parallel_for(RECIPE_COUNT, score_model, &validation);
        rank_models(comparison);
        comparison->probabilities =
            combine_members(&validation, &RECIPES[comparison->served - comparison->models]);
    }
    for (size_t fold = 0; fold < FOLD_COUNT; fold++)
        g_free(validation.results[fold].stack);
    return is_stopped(stop) ? nullptr : g_steal_pointer(&comparison);
}

void comparison_free(Comparison *comparison)
{
    for (size_t index = 0; index < comparison->model_count; index++)
        g_clear_pointer(&comparison->models[index].metrics, metrics_free);
    g_free(comparison->probabilities);
    g_free(comparison);
}
