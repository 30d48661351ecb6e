#include "store/models.h"
#include "api/route.h"
#include "daemon/classify/targets.h"

/* Reports are stored as objects that have these names. Figures are null when `reason` is not. */
static const Column target_columns[] = {
    {"target", COLUMN_TEXT, "What is predicted."},
    {"model", COLUMN_TEXT, "The model that is served: the best by ROC area.", .nullable = true},
    {"beats_floor", COLUMN_BOOLEAN, "Whether it does better than the commonest class."},
    {"verdict", COLUMN_TEXT, "That comparison in words.", .nullable = true},
    {"reason", COLUMN_TEXT, "Why nothing was trained, or null.", .nullable = true},
    {"accuracy", COLUMN_REAL, "The served model's accuracy.", .nullable = true},
    {"floor_accuracy", COLUMN_REAL, "The accuracy of always giving the commonest class.",
     .nullable = true},
    {"roc_area", COLUMN_REAL, "The served model's ROC area.", .nullable = true},
    {"sessions", COLUMN_INTEGER, "The sessions in the sample."},
    {"sessions_available", COLUMN_INTEGER, "The sessions that it was drawn from."},
    {"folds_by", COLUMN_TEXT, "What is kept together in a fold.", .nullable = true},
    {"note", COLUMN_TEXT, "A caveat about the folds, or null.", .nullable = true},
    {"features", COLUMN_ARRAY, "The names of the features that the models saw.",
     .element = &column_any_text},
    {"from", COLUMN_TEXT, "The first day of the sessions.", .nullable = true},
    {"to", COLUMN_TEXT, "Their last day.", .nullable = true},
    {"trained_at", COLUMN_TEXT, "When it was trained, in RFC 3339."},
    {"neighbors", COLUMN_INTEGER, "The classify.neighbors that it used."},
    {"parents", COLUMN_INTEGER, "The classify.parents that it used."},
    {"vote", COLUMN_TEXT, "The classify.vote that it used."},
    {"max_sessions", COLUMN_INTEGER, "The classify.max_sessions that it used."},
    {},
};

static const Column confusion_row = {.type = COLUMN_ARRAY,
                                     .element = &(const Column){.type = COLUMN_INTEGER}};
static const Column roc_point = {.type = COLUMN_ARRAY,
                                 .element = &(const Column){.type = COLUMN_REAL, .nullable = true}};

static const Column class_columns[] = {
    {"class", COLUMN_TEXT, "Its name."},
    {"sessions", COLUMN_INTEGER, "The sample's sessions that are of it."},
    {"tp_rate", COLUMN_REAL, "The share of its sessions that were given to it.", .nullable = true},
    {"fp_rate", COLUMN_REAL, "The share of the others that were given to it.", .nullable = true},
    {"precision", COLUMN_REAL, "The share of those given to it that are its own.",
     .nullable = true},
    {"recall", COLUMN_REAL, "The same as tp_rate.", .nullable = true},
    {"f_measure", COLUMN_REAL, "The harmonic mean of precision and recall.", .nullable = true},
    {"mcc", COLUMN_REAL, "Matthews' correlation.", .nullable = true},
    {"roc_area", COLUMN_REAL, "The area under its ROC curve.", .nullable = true},
    {"prc_area", COLUMN_REAL, "The area under its precision-recall curve.", .nullable = true},
    {"roc", COLUMN_ARRAY, "Its ROC curve, as pairs of fp_rate and tp_rate.", .element = &roc_point},
    {},
};

static const Column model_columns[] = {
    {"model", COLUMN_TEXT, "A learner, a vote of several, or majority."},
    {"served", COLUMN_BOOLEAN, "Whether it is the best by ROC area."},
    {"beats_floor", COLUMN_BOOLEAN, "Whether it does better than the commonest class."},
    {"verdict", COLUMN_TEXT, "That comparison in words.", .nullable = true},
    {"reason", COLUMN_TEXT, "Why it was not trained, or null.", .nullable = true},
    {"accuracy", COLUMN_REAL, "The share of sessions that it got right.", .nullable = true},
    {"error_rate", COLUMN_REAL, "The share that it got wrong.", .nullable = true},
    {"kappa", COLUMN_REAL, "Cohen's kappa.", .nullable = true},
    {"mae", COLUMN_REAL, "The mean absolute error of its probabilities.", .nullable = true},
    {"rmse", COLUMN_REAL, "Their root mean squared error.", .nullable = true},
    {"tp_rate", COLUMN_REAL, "The true positive rate, weighted by class.", .nullable = true},
    {"fp_rate", COLUMN_REAL, "The false positive rate, weighted by class.", .nullable = true},
    {"precision", COLUMN_REAL, "Precision, weighted by class.", .nullable = true},
    {"recall", COLUMN_REAL, "Recall, weighted by class.", .nullable = true},
    {"f_measure", COLUMN_REAL, "The F measure, weighted by class.", .nullable = true},
    {"mcc", COLUMN_REAL, "Matthews' correlation, weighted by class.", .nullable = true},
    {"roc_area", COLUMN_REAL, "The area under the ROC curve, weighted by class.", .nullable = true},
    {"prc_area", COLUMN_REAL, "The area under the precision-recall curve, weighted by class.",
     .nullable = true},
    {"build_seconds", COLUMN_REAL, "The time that fitting it took.", .nullable = true},
    {"classes", COLUMN_ARRAY, "The names of the classes.", .element = &column_any_text},
    {"confusion", COLUMN_ARRAY, "Sessions by actual class, then by predicted class.",
     .element = &confusion_row},
    {"per_class", COLUMN_ARRAY, "Each class's own figures and ROC points.",
     .members = class_columns},
    {},
};

static void add_reports(Call *call, const json_t *reports)
{
    for (size_t i = 0; i < json_array_size(reports); i++)
        list_add_object(call->list, json_array_get(reports, i));
}

static bool list_targets(Call *call, GError **error)
{
    g_autoptr(json_t) reports = store_load_model_targets(call->store, error);
    add_reports(call, reports);
    return reports != nullptr;
}

static bool list_models(Call *call, GError **error)
{
    if (!target_find(call->key))
        return call_refuse(error, HTTP_NOT_FOUND, "there is no target '%.80s'; see /v1/models",
                           call->key);
    g_autoptr(json_t) reports = store_load_models(call->store, call->key, error);
    add_reports(call, reports);
    return reports != nullptr;
}

const Route route_model_targets = {
    .method = "GET",
    .path = "/v1/models",
    .summary = "Each target, and how well its served model does.",
    .shape = SHAPE_LIST,
    .columns = target_columns,
    .handle = list_targets,
};

const Route route_models = {
    .method = "GET",
    .path = "/v1/models/{target}",
    .summary = "Each model's cross-validated figures for a target.",
    .shape = SHAPE_LIST,
    .columns = model_columns,
    .handle = list_models,
};
