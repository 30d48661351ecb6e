/* Base learners that were trained on the same examples. Every model is made from their opinions:
 * a row of class probabilities for each learner, in the order below. */
#pragma once

#include "daemon/classify/learner.h"

enum {
    PANEL_TREE,
    PANEL_KNN,
    PANEL_NAIVE_BAYES,
    PANEL_BAYES_NET,
    PANEL_BOOST,
    PANEL_MAJORITY,
    PANEL_SIZE
};

typedef struct {
    size_t class_count;
    void *models[PANEL_SIZE]; /* nullptr for a learner that is not a member */
    double build_seconds[PANEL_SIZE];
} Panel;

/* `members` has a flag per learner, or is nullptr for all. nullptr when the training was stopped.
 */
Panel *panel_train(const Training *training, const bool *members, const ClassifyOptions *options);
void panel_free(Panel *panel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Panel, panel_free)

/* Writes the members' rows of `opinions`. Threads may share a panel. */
void panel_predict(const Panel *panel, const double *values, double *opinions);

/* Trains all learners on the examples outside `fold`, of which there are some, and writes their
 * opinions of each one inside it, at [example * PANEL_SIZE * class_count]. nullptr when stopped. */
Panel *panel_hold_out(const Dataset *data, const uint8_t *folds, size_t fold,
                      const ClassifyOptions *options, const atomic_bool *stop, double *opinions);
