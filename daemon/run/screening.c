#include "daemon/run/screening.h"

#include <xxhash.h>

#include "daemon/classify/jury.h"
#include "daemon/classify/suspects.h"
#include "daemon/history/group.h"
#include "daemon/history/session_scan.h"
#include "daemon/math/parallel.h"
#include "daemon/settings/setting_types.h"
#include "store/blocks.h"
#include "store/suspects.h"

/* Most sessions behave just like some other, so each worker remembers this many judgements. */
constexpr int REMEMBERED = 65536;

typedef struct {
    uint64_t key;
    double probability;
} Judgement;

typedef struct {
    const Target *target;
    size_t width; /* of its rows */
    const Jury *jury;
    Suspects *suspects;
    Judgement *remembered;
    GroupBuilder *automated; /* of the last of `days` */
    GArray *days;            /* ScreenedDay */
} Worker;

static bool is_undeclared(const Worker *worker, const Session *session)
{
    return worker->target->label(&(Question){.session = session}) == CLASS_HUMAN;
}

static double judge(Worker *worker, const Session *session, const double *values)
{
    uint32_t part = jury_part(session);
    uint64_t key = XXH3_64bits_withSeed(values, worker->width * sizeof *values, part);
    Judgement *judgement = &worker->remembered[key % REMEMBERED];
    if (judgement->key != key)
        *judgement = (Judgement){key, jury_judge(worker->jury, part, values)};
    return judgement->probability;
}

/* nullptr before the first. */
static ScreenedDay *current_day(const Worker *worker)
{
    return worker->days->len ? &g_array_index(worker->days, ScreenedDay, worker->days->len - 1)
                             : nullptr;
}

static void finish_day(Worker *worker)
{
    if (current_day(worker))
        current_day(worker)->automated = group_builder_finish(worker->automated, &(DayTotals){});
}

static void judge_session(const Session *session, void *context)
{
    Worker *worker = context;
    if (!is_undeclared(worker, session))
        return;
    if (!current_day(worker) || current_day(worker)->day != session->day) {
        finish_day(worker);
        g_array_append_vals(worker->days, &(ScreenedDay){.day = session->day}, 1);
    }
    double values[FEATURE_COUNT];
    target_training_row(worker->target, &(Question){.session = session}, values);
    double probability = judge(worker, session, values);
    suspects_tally(worker->suspects, session, values, probability);
    if (probability > JURY_THRESHOLD)
        group_builder_add(worker->automated, session);
}

static void examine_session(const Session *session, void *context)
{
    const Worker *worker = context;
    if (is_undeclared(worker, session))
        suspects_examine(worker->suspects, session);
}

static Worker worker_start(const Jury *jury, Suspects *suspects)
{
    const Target *target = target_find("bot");
    const Feature *features[FEATURE_COUNT];
    return (Worker){.target = target,
                    .width = target_features(target, features),
                    .jury = jury,
                    .suspects = suspects,
                    .remembered = g_new0(Judgement, REMEMBERED),
                    .automated = group_builder_new(),
                    .days = g_array_new(false, false, sizeof(ScreenedDay))};
}

/* Hands its days over. */
static void worker_end(Worker *worker, GArray *days)
{
    finish_day(worker);
    g_array_append_vals(days, worker->days->data, worker->days->len);
    g_array_unref(worker->days);
    group_builder_free(worker->automated);
    g_free(worker->remembered);
}

static bool screen(Screening *screening, const SessionScan *scan, const Jury *jury,
                   Suspects *suspects, GError **error)
{
    g_autofree Worker *workers = g_new(Worker, parallel_workers());
    for (unsigned i = 0; i < parallel_workers(); i++)
        workers[i] = worker_start(jury, suspects);
    bool scanned = session_scan(scan, judge_session, workers, sizeof *workers, error) &&
                   (!suspects_choose(suspects) ||
                    session_scan(scan, examine_session, workers, sizeof *workers, error));
    for (unsigned i = 0; i < parallel_workers(); i++)
        worker_end(&workers[i], screening->days);
    screened_days_sort(screening->days);
    return scanned;
}

static bool screen_window(Screening *screening, Store *reader, const Settings *settings,
                          const JobRequest *request, const JobWindow *window,
                          const Blueprint *blueprint, GError **error)
{
    g_autoptr(Jury) jury =
        blueprint && blueprint->beats_chance
            ? jury_new(blueprint->model, blueprint->roc_area, blueprint->data, blueprint->parts,
                       &blueprint->options, BLUEPRINT_SEED, request->stop)
            : nullptr;
    SessionScan scan = {store_block_source(reader, window->state.rolled_through),
                        &settings->history, window->days, request->stop};
    g_autoptr(Suspects) suspects = suspects_new();
    if (jury && !screen(screening, &scan, jury, suspects, error))
        return false;
    screening->basis = g_strdup(window->basis);
    screening->suspects = suspects_report(suspects, setting_spell_phrase);
    return true;
}

Screening *screening_make(Store *reader, const Settings *settings, const JobRequest *request,
                          const JobWindow *window, const ClassifyRun *models, GError **error)
{
    g_autoptr(Screening) screening = g_new0(Screening, 1);
    bool current = false;
    if (!models && !store_has_screening(reader, window->basis, &current, error))
        return nullptr;
    g_autoptr(Blueprint) blueprint = nullptr;
    if (!current && !classify_run_blueprint(reader, models, target_find("bot"), &blueprint, error))
        return nullptr;
    if (!models && !blueprint) {
        screening->days = store_load_screened_days(reader, error);
        return screening->days ? g_steal_pointer(&screening) : nullptr;
    }
    screening->days = screened_days_new();
    if (!screen_window(screening, reader, settings, request, window, blueprint, error))
        return nullptr;
    return g_steal_pointer(&screening);
}

void screening_free(Screening *screening)
{
    g_clear_pointer(&screening->days, g_array_unref);
    json_decref(screening->suspects);
    g_free(screening->basis);
    g_free(screening);
}

bool screening_save(Store *writer, const Screening *screening, GError **error)
{
    return !screening->basis || store_save_screening(writer, screening->basis, screening->suspects,
                                                     screening->days, error);
}
