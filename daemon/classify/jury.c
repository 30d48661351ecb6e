#include "daemon/classify/jury.h"

#include <string.h>
#include <xxhash.h>

#include "daemon/classify/targets.h"
#include "daemon/math/parallel.h"

constexpr double LEAST_PRIOR = 0.2;

typedef struct {
    Model *model;      /* nullptr when no other part has a person to compare with */
    double robot_odds; /* the factor that moves its prior */
} Juror;

struct Jury {
    Juror jurors[JURY_PARTS];
};

typedef struct {
    Jury *jury;
    const char *model;
    const Dataset *data;
    const uint32_t *parts;
    double prior;
    const ClassifyOptions *options;
    uint64_t seed;
    const atomic_bool *stop;
} Selection;

uint64_t jury_origin(const Session *session)
{
    return XXH3_64bits_withSeed(session->agent, strlen(session->agent), session->network);
}

uint32_t jury_part(const Session *session)
{
    return jury_origin(session) % JURY_PARTS;
}

static double count_robots(const Dataset *data)
{
    size_t robots = 0;
    for (size_t i = 0; i < data->example_count; i++)
        robots += data->examples[i].label == CLASS_BOT;
    return (double)robots;
}

/* Declared robots are never judged, so none of them need be left out. */
static Dataset *without_part(const Dataset *data, const uint32_t *parts, size_t part)
{
    g_autofree uint32_t *kept = g_new(uint32_t, data->example_count);
    size_t count = 0;
    for (uint32_t i = 0; i < data->example_count; i++)
        if (data->examples[i].label == CLASS_BOT || parts[i] != part)
            kept[count++] = i;
    return dataset_subset(data, kept, count);
}

static void fit_juror(size_t part, [[maybe_unused]] unsigned worker, void *context)
{
    const Selection *selection = context;
    g_autoptr(Dataset) data = without_part(selection->data, selection->parts, part);
    double robots = count_robots(data), people = (double)data->example_count - robots;
    if (robots == 0 || people == 0)
        return;
    double prior = selection->prior;
    selection->jury->jurors[part] = (Juror){
        model_fit(selection->model, data, selection->options, selection->seed, selection->stop),
        prior / (1 - prior) * people / robots};
}

/* A model starts from the share of robots in its sample. Where they are rare it would then accuse
 * nobody. Where they are most, a weak model would accuse everybody, so it may start above even
 * odds only as far as its Gini coefficient earns that. */
static double choose_prior(const Dataset *data, double roc_area)
{
    double share = count_robots(data) / (double)data->example_count;
    return CLAMP(share, LEAST_PRIOR, MAX(0.5, 2 * roc_area - 1));
}

Jury *jury_new(const char *model, double roc_area, const Dataset *data, const uint32_t *parts,
               const ClassifyOptions *options, uint64_t seed, const atomic_bool *stop)
{
    g_autoptr(Jury) jury = g_new0(Jury, 1);
    parallel_for(
        JURY_PARTS, fit_juror,
        &(Selection){jury, model, data, parts, choose_prior(data, roc_area), options, seed, stop});
    for (size_t part = 0; part < JURY_PARTS && !is_stopped(stop); part++)
        if (jury->jurors[part].model)
            return g_steal_pointer(&jury);
    return nullptr;
}

void jury_free(Jury *jury)
{
    for (size_t part = 0; part < JURY_PARTS; part++)
        g_clear_pointer(&jury->jurors[part].model, model_free);
    g_free(jury);
}

double jury_judge(const Jury *jury, uint32_t part, const double *values)
{
    const Juror *juror = &jury->jurors[part];
    if (!juror->model)
        return 0;
    double probabilities[2];
    model_predict(juror->model, values, probabilities);
    double robot = probabilities[CLASS_BOT] * juror->robot_odds;
    return robot / (robot + probabilities[CLASS_HUMAN]);
}
