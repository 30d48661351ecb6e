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

void panel_predict(const Panel *panel, const double *values, double *opinions)
{
    for (size_t learner = 0; learner < PANEL_SIZE; learner++)
        if (panel->models[learner])
            LEARNERS[learner]->predict(panel->models[learner], values,
                                       opinions + learner * panel->class_count);
}

Panel *panel_hold_out(const Dataset *data, const uint8_t *folds, size_t fold,
                      const ClassifyOptions *options, const atomic_bool *stop, double *opinions)
{
    g_autoptr(Training) training = training_new(data, folds, fold, stop);
    g_autoptr(Panel) panel = panel_train(training, nullptr, options);

    size_t width = PANEL_SIZE * data->class_count;
    g_autofree const double **known = g_new0(const double *, data->pattern_count);
    for (size_t i = 0; i < data->example_count; i++) {
        if (!panel || is_stopped(stop))
            return nullptr;
        if (folds[i] != fold)
            continue;
        uint32_t pattern = data->examples[i].pattern;
        double *row = opinions + i * width;
        if (known[pattern])
            memcpy(row, known[pattern], width * sizeof *row);
        else
            panel_predict(panel, dataset_pattern(data, pattern), row);
        known[pattern] = row;
    }
    return g_steal_pointer(&panel);
}
