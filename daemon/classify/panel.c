#include "daemon/classify/panel.h"

#include <string.h>

static const Learner *const LEARNERS[PANEL_SIZE] = {
    [PANEL_TREE] = &TREE_LEARNER,
    [PANEL_KNN] = &KNN_LEARNER,
    [PANEL_NAIVE_BAYES] = &NAIVE_BAYES_LEARNER,
    [PANEL_BAYES_NET] = &BAYES_NET_LEARNER,
    [PANEL_BOOST] = &BOOST_LEARNER,
    [PANEL_MAJORITY] = &MAJORITY_LEARNER,
};

Panel *panel_train(const Training *training, const bool *members, const ClassifyOptions *options)
{
    g_autoptr(Panel) panel = g_new0(Panel, 1);
    panel->class_count = training->data->class_count;
    for (size_t learner = 0; learner < PANEL_SIZE && !is_stopped(training->stop); learner++) {
        if (members && !members[learner])
            continue;
        int64_t start = g_get_monotonic_time();
        panel->models[learner] = LEARNERS[learner]->train(training, options);
        panel->build_seconds[learner] = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    }
    return is_stopped(training->stop) ? nullptr : g_steal_pointer(&panel);
}

void panel_free(Panel *panel)
{
    for (size_t learner = 0; learner < PANEL_SIZE; learner++)
        if (panel->models[learner])
            LEARNERS[learner]->free(panel->models[learner]);
    g_free(panel);
}

static void consult(const Panel *panel, size_t learner, const double *values, double *opinions)
{
    if (panel->models[learner])
        LEARNERS[learner]->predict(panel->models[learner], values,
                                   opinions + learner * panel->class_count);
}

void panel_predict(const Panel *panel, const double *values, double *opinions)
{
    for (size_t learner = 0; learner < PANEL_SIZE; learner++)
        consult(panel, learner, values, opinions);
}

Panel *panel_hold_out(const Dataset *data, const uint8_t *folds, size_t fold,
                      const ClassifyOptions *options, const atomic_bool *stop, double *opinions)
{
    g_autoptr(Training) training = training_new(data, folds, fold, stop);
    g_autoptr(Panel) panel = panel_train(training, nullptr, options);
    if (!panel)
        return nullptr;

    /* One example stands for all that have its pattern. */
    size_t width = PANEL_SIZE * data->class_count;
    g_autofree double **known = g_new0(double *, data->pattern_count);
    for (size_t i = 0; i < data->example_count; i++)
        if (folds[i] == fold)
            known[data->examples[i].pattern] = opinions + i * width;
    /* A learner at a time, so that its model stays in the cache. */
    for (size_t learner = 0; learner < PANEL_SIZE; learner++)
        for (size_t pattern = 0; pattern < data->pattern_count && !is_stopped(stop); pattern++)
            if (known[pattern])
                consult(panel, learner, dataset_pattern(data, pattern), known[pattern]);
    if (is_stopped(stop))
        return nullptr;
    for (size_t i = 0; i < data->example_count; i++)
        if (folds[i] == fold)
            memmove(opinions + i * width, known[data->examples[i].pattern],
                    width * sizeof *opinions);
    return g_steal_pointer(&panel);
}
