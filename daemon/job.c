#include "daemon/job.h"

#include "daemon/classify_run.h"
#include "daemon/cluster_run.h"

/* Either may be NULL. */
typedef struct {
    ClusterRun *clusters;
    ClassifyRun *models;
} Results;

static bool publish(Store *writer, void *context, GError **error)
{
    const Results *results = context;
    return (!results->clusters || cluster_run_save(writer, results->clusters, error)) &&
           (!results->models || classify_run_save(writer, results->models, error));
}

bool job_run(Store *writer, const Settings *settings, const JobRequest *request, GError **error)
{
    g_autoptr(Store) reader = store_open_reader(store_path(writer), error);
    if (!reader)
        return false;
    g_autoptr(ClusterRun) clusters = NULL;
    if (request->cluster && !cluster_run_make(reader, settings, request, &clusters, error))
        return false;
    g_autoptr(ClassifyRun) models = NULL;
    if (request->classify && !classify_run_train(reader, settings, request, &models, error))
        return false;

    if ((request->stop && *request->stop) || (!clusters && !models))
        return true;
    return store_write(writer, STORE_LAZY, publish, &(Results){clusters, models}, error) &&
           (!clusters || cluster_run_replay(reader, writer, clusters, settings, request, error));
}
