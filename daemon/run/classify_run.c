#include "daemon/run/classify_run.h"

#include "daemon/classify/report.h"
#include "daemon/run/classify_draw.h"
#include "store/models.h"

static const struct {
    const char *name;
    const char *note;
} GROUPINGS[] = {
    [GROUP_BY_VISITOR] = {"visitor", nullptr},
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
    const JobWindow *window;
} Occasion;

static json_t *describe_settings(const ClassifyOptions *options)
{
    return json_pack("{s:I, s:I, s:s, s:I}", "neighbors", (json_int_t)options->neighbors, "parents",
                     (json_int_t)options->parents, "vote",
                     options->vote == VOTE_MEAN ? "mean" : "majority", "max_sessions",
                     (json_int_t)options->max_sessions);
}

/* Text that changes with the days, the settings and the features. */
static char *describe_basis(const Occasion *occasion)
{
    json_auto_t *basis = describe_settings(occasion->options);
    json_object_set_new(basis, "history", json_string(occasion->window->basis));
    for (const Target *target = TARGETS; target < TARGETS + TARGET_COUNT; target++) {
        g_autofree char *features = blueprint_features(target);
        json_object_set_new(basis, target->name, json_string(features));
    }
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
                     population.size ? day_format(population.first_day, first) : nullptr, "to",
                     population.size ? day_format(population.last_day, last) : nullptr);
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

static GBytes *pack_served(const ModelResult *served, const ClassifyOptions *options,
                           const Sample *sample, Dataset *data)
{
    g_autofree uint32_t *parts = sample_parts(sample);
    return blueprint_pack(&(Blueprint){.model = served->name,
                                       .options = *options,
                                       .beats_chance = served->beats_chance,
                                       .roc_area = served->metrics->weighted[MEASURE_ROC_AREA],
                                       .data = data,
                                       .parts = parts});
}

/* False when the request was stopped. */
static bool train_target(const Occasion *occasion, size_t index, Sample *sample, ClassifyRun *run)
{
    const Target *target = &TARGETS[index];
    Grouping grouping;
    g_autoptr(Dataset) data = sample_dataset(sample, &grouping);
    g_autoptr(Comparison) comparison =
        ensemble_compare(data, occasion->options, BLUEPRINT_SEED, occasion->request->stop);
    if (!comparison)
        return false;
    if (occasion->window->days->len == 0)
        comparison->reason = "no day with sessions has finished yet";
    else if (sample_population(sample).size == 0)
        comparison->reason = target->none_labelled;
    if (target_unset(target, occasion->options))
        comparison->reason = target_unset(target, occasion->options);

    json_t *summary = json_pack("{s:s, s:o, s:s?, s:s?}", "target", target->name, "features",
                                list_features(target), "folds_by",
                                comparison->reason ? nullptr : GROUPINGS[grouping].name, "note",
                                comparison->reason ? nullptr : GROUPINGS[grouping].note);
    json_object_update_new(summary, report_summary(comparison));
    json_object_update_new(summary, describe_sample(data, sample_population(sample)));
    json_object_update_new(summary, describe_occasion(occasion));
    run->reports[index] = (ModelReport){
        .features = blueprint_features(target),
        .summary = summary,
        .models = report_models(comparison, target->classes),
        .blueprint = comparison->reason
                         ? nullptr
                         : pack_served(comparison->served, occasion->options, sample, data),
    };
    return true;
}

bool classify_run_train(Store *reader, const Settings *settings, const JobRequest *request,
                        const JobWindow *window, ClassifyRun **run, GError **error)
{
    *run = nullptr;
    Occasion occasion = {.options = &settings->classify, .request = request, .window = window};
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
    if (window->days->len > 0 && !classify_draw(reader, &settings->history, &window->state,
                                                request->stop, (Sample **)samples->pdata, error))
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
        g_bytes_unref(run->reports[i].blueprint);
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

bool classify_run_blueprint(Store *reader, const ClassifyRun *run, const Target *target,
                            Blueprint **blueprint, GError **error)
{
    if (!run)
        return blueprint_load(reader, target, blueprint, error);
    GBytes *bytes = run->reports[target - TARGETS].blueprint;
    *blueprint = bytes ? blueprint_unpack(bytes, target, error) : nullptr;
    return !bytes || *blueprint;
}
