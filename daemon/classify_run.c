#include "daemon/classify_run.h"

#include "api/recipe.h"
#include "daemon/classify/report.h"
#include "daemon/classify_draw.h"
#include "store/models.h"

static const struct {
    const char *name;
    const char *note;
} GROUPINGS[] = {
    [GROUP_BY_VISITOR] = {"visitor", NULL},
    [GROUP_BY_DAY] = {"day",
                      "the log tells too few visitors apart, so folds keep days together instead"},
    [GROUP_BY_SESSION] = {"session", "the log has too few visitors and days to keep either in one "
                                     "fold, so the scores may be too high"},
};

struct ClassifyRun {
    char *basis;
    ModelReport reports[TARGET_COUNT];
};

typedef struct {
    const ClassifyOptions *options;
    const JobRequest *request;
    HistoryState state;
} Occasion;

static bool has_finished_day(const HistoryState *state)
{
    return state->has_window && state->window_finished;
}

static json_t *describe_settings(const ClassifyOptions *options)
{
    return json_pack("{s:I, s:I, s:s, s:I}", "neighbors", (json_int_t)options->neighbors, "parents",
                     (json_int_t)options->parents, "vote",
                     options->vote == VOTE_MEAN ? "mean" : "majority", "max_sessions",
                     (json_int_t)options->max_sessions);
}

/* Text that changes whenever training could give another result. */
static char *describe_basis(const Occasion *occasion)
{
    json_auto_t *basis = describe_settings(occasion->options);
    json_object_set_new(basis, "history", json_integer(occasion->state.version));
    for (char **glob = occasion->options->goal; *glob; glob++)
        json_object_set_new(basis, *glob, json_string("goal"));
    return json_dumps(basis, JSON_COMPACT);
}

static json_t *describe_occasion(const Occasion *occasion)
{
    g_autoptr(GDateTime) now = g_date_time_new_from_unix_utc(occasion->request->now);
    g_autofree char *time = g_date_time_format_iso8601(now);
    json_t *row = describe_settings(occasion->options);
    json_object_set_new(row, "trained_at", json_string(time));
    return row;
}

static json_t *describe_sample(const Dataset *data, Population population)
{
    char first[DAY_TEXT_SIZE], last[DAY_TEXT_SIZE];
    return json_pack("{s:I, s:I, s:s?, s:s?}", "sessions", (json_int_t)data->example_count,
                     "sessions_available", (json_int_t)population.size, "from",
                     population.size ? day_format(population.first_day, first) : NULL, "to",
                     population.size ? day_format(population.last_day, last) : NULL);
}

static json_t *list_features(const Target *target)
{
    const Feature *features[FEATURE_COUNT];
    size_t count = target_features(target, features);
    json_t *names = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(names, json_string(features[i]->name));
    return names;
}

/* False when the request was stopped. */
static bool train_target(const Occasion *occasion, size_t index, Sample *sample, ClassifyRun *run)
{
    const Target *target = &TARGETS[index];
    Grouping grouping;
    g_autoptr(Dataset) data = sample_dataset(sample, &grouping);
    g_autoptr(Comparison) comparison =
        ensemble_compare(data, occasion->options, RECIPE_SEED, occasion->request->stop);
    if (!comparison)
        return false;
    if (!has_finished_day(&occasion->state))
        comparison->reason = "no day with sessions has finished yet";
    else if (sample_population(sample).size == 0)
        comparison->reason = target->none_labelled;
    if (target_unset(target, occasion->options))
        comparison->reason = target_unset(target, occasion->options);

    json_t *summary = json_pack("{s:s, s:o, s:s?, s:s?}", "target", target->name, "features",
                                list_features(target), "folds_by",
                                comparison->reason ? NULL : GROUPINGS[grouping].name, "note",
                                comparison->reason ? NULL : GROUPINGS[grouping].note);
    json_object_update_new(summary, report_summary(comparison));
    json_object_update_new(summary, describe_sample(data, sample_population(sample)));
    json_object_update_new(summary, describe_occasion(occasion));
    run->reports[index] = (ModelReport){
        .features = recipe_features(target),
        .summary = summary,
        .models = report_models(comparison, target->classes),
        .recipe = comparison->reason
                      ? NULL
                      : recipe_pack(comparison->served->name, occasion->options, data),
    };
    return true;
}

bool classify_run_train(Store *reader, const Settings *settings, const JobRequest *request,
                        ClassifyRun **run, GError **error)
{
    *run = NULL;
    Occasion occasion = {.options = &settings->classify, .request = request};
    if (!store_history_state(reader, &occasion.state, error))
        return false;
    g_autoptr(ClassifyRun) made = g_new0(ClassifyRun, 1);
    made->basis = describe_basis(&occasion);
    size_t current;
    if (!store_count_model_targets(reader, made->basis, &current, error))
        return false;
    if (current == TARGET_COUNT && !request->force)
        return true;

    g_autoptr(GPtrArray) samples = g_ptr_array_new_with_free_func((GDestroyNotify)sample_free);
    for (size_t i = 0; i < TARGET_COUNT; i++)
        g_ptr_array_add(samples, sample_new(&TARGETS[i], &settings->classify));
    if (has_finished_day(&occasion.state) &&
        !classify_draw(reader, &settings->history, &occasion.state, request->stop,
                       (Sample **)samples->pdata, error))
        return false;
    for (size_t i = 0; i < TARGET_COUNT; i++)
        if (!train_target(&occasion, i, samples->pdata[i], made))
            return true;
    *run = g_steal_pointer(&made);
    return true;
}

void classify_run_free(ClassifyRun *run)
{
    for (size_t i = 0; i < TARGET_COUNT; i++) {
        g_free(run->reports[i].features);
        json_decref(run->reports[i].summary);
        json_decref(run->reports[i].models);
        g_bytes_unref(run->reports[i].recipe);
    }
    g_free(run->basis);
    g_free(run);
}

bool classify_run_save(Store *writer, const ClassifyRun *run, GError **error)
{
    for (size_t i = 0; i < TARGET_COUNT; i++)
        if (!store_save_models(writer, TARGETS[i].name, run->basis, &run->reports[i], error))
            return false;
    return true;
}

static const char *text_at(const json_t *row, const char *key)
{
    return json_string_value(json_object_get(row, key));
}

static double number_at(const json_t *row, const char *key)
{
    return json_number_value(json_object_get(row, key));
}

static void print_models(const json_t *models, FILE *out)
{
    static const char *const COLUMNS[] = {"accuracy", "kappa", "mcc", "roc_area", "rmse"};
    fprintf(out, "  %-16s", "model");
    for (size_t column = 0; column < G_N_ELEMENTS(COLUMNS); column++)
        fprintf(out, " %9s", COLUMNS[column]);
    fputc('\n', out);
    for (size_t i = 0; i < json_array_size(models); i++) {
        const json_t *row = json_array_get(models, i);
        fprintf(out, "  %-16s", text_at(row, "model"));
        for (size_t column = 0; column < G_N_ELEMENTS(COLUMNS); column++)
            fprintf(out, " %9.3f", number_at(row, COLUMNS[column]));
        fputs(json_is_true(json_object_get(row, "served")) ? "  served\n" : "\n", out);
    }
}

static bool print_target(Store *store, const json_t *summary, FILE *out, GError **error)
{
    const char *target = text_at(summary, "target");
    if (text_at(summary, "reason")) {
        fprintf(out, "No models for %s: %s.\n", target, text_at(summary, "reason"));
        return true;
    }
    json_auto_t *models = store_load_models(store, target, error);
    if (!models)
        return false;
    fprintf(out, "Models for %s, cross-validated on %.0f of %.0f sessions from %s to %s\n", target,
            number_at(summary, "sessions"), number_at(summary, "sessions_available"),
            text_at(summary, "from"), text_at(summary, "to"));
    print_models(models, out);
    fprintf(out, "  The served model, %s, is %s.\n", text_at(summary, "model"),
            text_at(summary, "verdict"));
    if (text_at(summary, "note"))
        fprintf(out, "  Note: %s.\n", text_at(summary, "note"));
    return true;
}

bool classify_run_print(Store *store, FILE *out, GError **error)
{
    json_auto_t *summaries = store_load_model_targets(store, error);
    if (!summaries)
        return false;
    for (size_t i = 0; i < json_array_size(summaries); i++)
        if (!print_target(store, json_array_get(summaries, i), out, error))
            return false;
    return true;
}
