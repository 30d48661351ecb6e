#include "daemon/classify/stack.h"

#include <math.h>

#include "daemon/classify/folds.h"
#include "daemon/classify/logistic.h"
#include "daemon/math/random.h"

constexpr int INNER_FOLDS = 3;

/* So few weights are settled by this many examples. */
constexpr int SAMPLE_LIMIT = 4000;

/* A group gives the sample its even share, or this many examples if that is more. Its examples are
 * much alike, and a few busy visitors would otherwise decide the weights. */
constexpr int LEAST_QUOTA = 5;

/* Every learner but the floor, for which the intercepts stand. */
constexpr int INPUT_COUNT = PANEL_MAJORITY;

/* Added to a probability before its logarithm is taken, so that no learner has a veto. */
constexpr double DOUBT = 0.005;

struct Stack {
    size_t class_count;
    double coefficients[];
};

static void find_inputs(const double *opinions, size_t class_count, double *inputs)
{
    for (size_t label = 0; label < class_count; label++)
        for (size_t learner = 0; learner < INPUT_COUNT; learner++)
            inputs[label * INPUT_COUNT + learner] =
                log(opinions[learner * class_count + label] + DOUBT);
}

/* Moves the examples that fit the sample and their group's quota to the front, and counts them. */
static size_t apply_quotas(const Dataset *data, uint32_t *examples, size_t count)
{
    g_autoptr(GHashTable) drawn = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = 0; i < count; i++)
        g_hash_table_insert(drawn, &data->examples[examples[i]].group, nullptr);
    size_t quota = MAX(LEAST_QUOTA, SAMPLE_LIMIT / g_hash_table_size(drawn)), kept = 0;
    for (size_t i = 0; i < count && kept < SAMPLE_LIMIT; i++) {
        uint64_t *group = &data->examples[examples[i]].group;
        size_t earlier = GPOINTER_TO_SIZE(g_hash_table_lookup(drawn, group));
        if (earlier < quota) {
            g_hash_table_insert(drawn, group, GSIZE_TO_POINTER(earlier + 1));
            examples[kept++] = examples[i];
        }
    }
    return kept;
}

static Dataset *draw_sample(const Dataset *data, const uint8_t *folds, size_t fold, uint64_t seed)
{
    g_autofree uint32_t *chosen = g_new(uint32_t, data->example_count);
    size_t count = 0;
    for (uint32_t i = 0; i < data->example_count; i++)
        if (!folds || folds[i] != fold)
            chosen[count++] = i;
    random_shuffle(&(Random){seed + fold}, chosen, count);
    return dataset_subset(data, chosen, apply_quotas(data, chosen, count));
}

/* The regression's inputs for each example, from learners that did not see its group. */
static double *held_out_inputs(const Dataset *sample, const ClassifyOptions *options, uint64_t seed,
                               const atomic_bool *stop)
{
    size_t class_count = sample->class_count;
    g_autofree uint8_t *folds = folds_deal(sample, INNER_FOLDS, seed);
    g_autofree double *opinions = g_new(double, sample->example_count * PANEL_SIZE * class_count);
    for (size_t fold = 0; fold < INNER_FOLDS; fold++) {
        g_autoptr(Panel) panel = panel_hold_out(sample, folds, fold, options, stop, opinions);
        if (!panel)
            return nullptr;
    }
    double *inputs = g_new(double, sample->example_count * INPUT_COUNT * class_count);
    for (size_t i = 0; i < sample->example_count; i++)
        find_inputs(opinions + i * PANEL_SIZE * class_count, class_count,
                    inputs + i * INPUT_COUNT * class_count);
    return inputs;
}

Stack *stack_train(const Dataset *data, const uint8_t *folds, size_t fold,
                   const ClassifyOptions *options, uint64_t seed, const atomic_bool *stop)
{
    g_autofree Stack *stack =
        g_malloc0(sizeof(Stack) + (INPUT_COUNT + data->class_count) * sizeof(double));
    stack->class_count = data->class_count;
    /* Until the examples say otherwise, all learners count the same. */
    for (size_t learner = 0; learner < INPUT_COUNT; learner++)
        stack->coefficients[learner] = 1.0 / INPUT_COUNT;

    g_autoptr(Dataset) sample = draw_sample(data, folds, fold, seed);
    g_autofree double *inputs =
        folds_can_part(sample) ? held_out_inputs(sample, options, seed, stop) : nullptr;
    if (inputs)
        logistic_fit(sample, inputs, INPUT_COUNT, stop, stack->coefficients);
    return is_stopped(stop) ? nullptr : g_steal_pointer(&stack);
}

void stack_predict(const Stack *stack, const double *opinions, double *probabilities)
{
    g_autofree double *inputs = g_new(double, INPUT_COUNT * stack->class_count);
    find_inputs(opinions, stack->class_count, inputs);
    logistic_predict(stack->coefficients, inputs, INPUT_COUNT, stack->class_count, probabilities);
}
