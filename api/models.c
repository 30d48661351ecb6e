#include "store/models.h"
#include "api/route.h"
#include "daemon/classify/targets.h"

/* Reports are stored as objects that have these names. Figures are null when `reason` is not. */
static const Column target_columns[] = {
    {"target", COLUMN_TEXT, "What is predicted."},
    {"model", COLUMN_TEXT, "The model that is served: the best by ROC area."},
    {"beats_floor", COLUMN_BOOLEAN, "Whether it does better than the commonest class."},
    {"verdict", COLUMN_TEXT, "That comparison in words."},
    {"reason", COLUMN_TEXT, "Why nothing was trained, or null."},
    {"accuracy", COLUMN_REAL, "The served model's accuracy."},
    {"floor_accuracy", COLUMN_REAL, "The accuracy of always giving the commonest class."},
    {"roc_area", COLUMN_REAL, "The served model's ROC area."},
    {"sessions", COLUMN_INTEGER, "The sessions in the sample."},
    {"sessions_available", COLUMN_INTEGER, "The sessions that it was drawn from."},
    {"folds_by", COLUMN_TEXT, "What is kept together in a fold."},
    {"note", COLUMN_TEXT, "A caveat about the folds, or null."},
    {"features", COLUMN_ARRAY, "The names of the features that the models saw."},
    {"from", COLUMN_TEXT, "The first day of the sessions."},
    {"to", COLUMN_TEXT, "Their last day."},
    {"trained_at", COLUMN_TEXT, "When it was trained, in RFC 3339."},
    {"neighbors", COLUMN_INTEGER, "The classify.neighbors that it used."},
    {"parents", COLUMN_INTEGER, "The classify.parents that it used."},
    {"vote", COLUMN_TEXT, "The classify.vote that it used."},
    {"max_sessions", COLUMN_INTEGER, "The classify.max_sessions that it used."},
    {0},
};

static const Column model_columns[] = {
    {"model", COLUMN_TEXT, "A learner, a vote of several, or majority."},
    {"served", COLUMN_BOOLEAN, "Whether it is the best by ROC area."},
    {"beats_floor", COLUMN_BOOLEAN, "Whether it does better than the commonest class."},
    {"verdict", COLUMN_TEXT, "That comparison in words."},
    {"reason", COLUMN_TEXT, "Why it was not trained, or null."},
    {"accuracy", COLUMN_REAL, "The share of sessions that it got right."},
    {"error_rate", COLUMN_REAL, "The share that it got wrong."},
    {"kappa", COLUMN_REAL, "Cohen's kappa."},
    {"mae", COLUMN_REAL, "The mean absolute error of its probabilities."},
    {"rmse", COLUMN_REAL, "Their root mean squared error."},
    {"tp_rate", COLUMN_REAL, "The true positive rate, weighted by class."},
    {"fp_rate", COLUMN_REAL, "The false positive rate, weighted by class."},
    {"precision", COLUMN_REAL, "Precision, weighted by class."},
    {"recall", COLUMN_REAL, "Recall, weighted by class."},
    {"f_measure", COLUMN_REAL, "The F measure, weighted by class."},
    {"mcc", COLUMN_REAL, "Matthews' correlation, weighted by class."},
    {"roc_area", COLUMN_REAL, "The area under the ROC curve, weighted by class."},
    {"prc_area", COLUMN_REAL, "The area under the precision-recall curve, weighted by class."},
    {"build_seconds", COLUMN_REAL, "The time that fitting it took."},
    {"classes", COLUMN_ARRAY, "The names of the classes."},
    {"confusion", COLUMN_ARRAY, "Sessions by actual class, then by predicted class."},
    {"per_class", COLUMN_ARRAY, "Each class's own figures and ROC points."},
    {0},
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
    return reports != NULL;
}

static bool list_models(Call *call, GError **error)
{
    if (!target_find(call->key))
        return call_refuse(error, HTTP_NOT_FOUND, "there is no target '%.80s'; see /v1/models",
                           call->key);
    g_autoptr(json_t) reports = store_load_models(call->store, call->key, error);
    add_reports(call, reports);
    return reports != NULL;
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
