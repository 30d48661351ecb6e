#include "daemon/run/job.h"

#include "daemon/run/classify_run.h"
#include "daemon/run/cluster_run.h"
#include "daemon/run/screening.h"

typedef struct {
    ClassifyRun *models; /* nullptr when there are no new ones */
    Screening *screening;
    ClusterRun *clusters; /* the same */
} Results;

static void results_clear(Results *results)
{
    g_clear_pointer(&results->clusters, cluster_run_free);
    g_clear_pointer(&results->screening, screening_free);
    g_clear_pointer(&results->models, classify_run_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Results, results_clear)

/* The clusters come last, since their bot_share needs the models. */
static bool work_out(Results *results, Store *reader, const Settings *settings,
                     const JobRequest *request, GError **error)
{
    g_auto(JobWindow) window = {};
    if (!job_window_load(&window, reader, settings, error) ||
        (request->classify &&
         !classify_run_train(reader, settings, request, &window, &results->models, error)))
        return false;
    if (is_stopped(request->stop))
        return true;
    results->screening = screening_make(reader, settings, request, &window, results->models, error);
    if (!results->screening)
        return false;

    JobRequest clustering = *request;
    clustering.force |= results->screening->basis != nullptr;
    return !request->cluster ||
           cluster_run_make(reader, settings, &clustering, results->screening->days,
                            &results->clusters, error);
}

static bool publish(Store *writer, void *context, GError **error)
{
    const Results *results = context;
    return (!results->models || classify_run_save(writer, results->models, error)) &&
           screening_save(writer, results->screening, error) &&
           (!results->clusters || cluster_run_save(writer, results->clusters, error));
}

bool job_run(Store *writer, const Settings *settings, const JobRequest *request, GError **error)
{
    g_autoptr(Store) reader = store_open_reader(store_path(writer), error);
    g_auto(Results) results = {};
    if (!reader || !work_out(&results, reader, settings, request, error))
        return false;
    if (!results.screening || is_stopped(request->stop) ||
        (!results.clusters && !results.screening->basis))
        return true;
    return store_write(writer, STORE_LAZY, publish, &results, error) &&
           (!results.clusters ||
            cluster_run_replay(reader, writer, results.clusters, settings, request, error));
}
