/* The floor, Weka's ZeroR: the shares of the classes, whatever the example. */
#include <string.h>

#include "daemon/classify/learner.h"

typedef struct {
    size_t class_count;
    double shares[];
} Majority;

static void *majority_train(const Training *training,
                            [[maybe_unused]] const ClassifyOptions *options)
{
    size_t class_count = training->data->class_count;
    Majority *model = g_malloc(sizeof *model + class_count * sizeof(double));
    model->class_count = class_count;
    for (size_t label = 0; label < class_count; label++)
        model->shares[label] = training->class_sizes[label] + 1.0;
    probabilities_normalise(model->shares, class_count);
    return model;
}

static void majority_predict(const void *trained, [[maybe_unused]] const double *values,
                             double *probabilities)
{
    const Majority *model = trained;
    memcpy(probabilities, model->shares, model->class_count * sizeof(double));
}

const Learner MAJORITY_LEARNER = {majority_train, majority_predict, g_free};
