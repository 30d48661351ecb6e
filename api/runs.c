#include "api/runs.h"

const Column run_columns[] = {
    {"id", COLUMN_SERIAL, "Never used for another run."},
    {"day", COLUMN_DAY, "As of: the last day of its window."},
    {"first_day", COLUMN_DAY, "The first day of its window."},
    {"method", COLUMN_TEXT, "The cluster.method that it used."},
    {"period", COLUMN_TEXT, "The cluster.period that it used."},
    {"epsilon", COLUMN_REAL, "The DBSCAN radius."},
    {"smoothing", COLUMN_INTEGER, "The length of the moving average, k."},
    {"min_points", COLUMN_INTEGER, "The neighbours that a core path needs, with itself."},
    {"beta", COLUMN_REAL, "The intra similarity that a cluster subtree needs."},
    {"days", COLUMN_INTEGER, "The days with sessions in its window."},
    {"paths", COLUMN_INTEGER, "The paths that it looked at."},
    {"clusters", COLUMN_INTEGER, "The clusters that it found."},
    {"members", COLUMN_INTEGER, "The paths that are in a cluster."},
    {"subtrees", COLUMN_INTEGER, "The cluster subtrees that it found."},
    {"h_avg", COLUMN_REAL, "The mean similarity within clusters; null without a cluster.",
     .nullable = true},
    {"h_min", COLUMN_REAL, "The lowest similarity within a cluster; null without a cluster.",
     .nullable = true},
    {"s_avg", COLUMN_REAL, "The mean similarity between clusters; null with fewer than two.",
     .nullable = true},
    {"s_max", COLUMN_REAL, "The highest similarity between clusters; null with fewer than two.",
     .nullable = true},
    {"quality_sampled", COLUMN_BOOLEAN, "Whether those four come from a sample of the members."},
    {"drift", COLUMN_REAL, "How much the clusters changed, 0 to 1; null with no earlier run.",
     .nullable = true},
    {"replay", COLUMN_BOOLEAN, "Whether it was made when a later day had already finished."},
    {"reason", COLUMN_TEXT, "Why it found no cluster, or null.", .nullable = true},
    {"started_at", COLUMN_TIME, "When it began."},
    {"load_seconds", COLUMN_REAL, "The time spent reading the history."},
    {"cluster_seconds", COLUMN_REAL, "The time spent clustering."},
    {"total_seconds", COLUMN_REAL, "The time that all of it took."},
    {},
};

typedef struct {
    Cell cells[G_N_ELEMENTS(run_columns) - 1];
} RunRow;

static RunRow row_of(const Run *run)
{
    return (RunRow){{
        {.integer = run->id},
        {.integer = run->day},
        {.integer = run->first_day},
        {.text = run->method},
        {.text = run->period},
        {.real = run->epsilon},
        {.integer = run->smoothing},
        {.integer = run->min_points},
        {.real = run->beta},
        {.integer = run->days},
        {.integer = run->paths},
        {.integer = run->clusters},
        {.integer = run->members},
        {.integer = run->subtrees},
        {.real = run->h_avg},
        {.real = run->h_min},
        {.real = run->s_avg},
        {.real = run->s_max},
        {.integer = run->quality_sampled},
        {.real = run->drift},
        {.integer = run->replay},
        {.text = run->reason},
        {.integer = run->started_at},
        {.real = run->load_seconds},
        {.real = run->cluster_seconds},
        {.real = run->total_seconds},
    }};
}

ClusterPaths *runs_load_paths(Store *store, int64_t run, const GArray *clusters, GError **error)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < clusters->len; i++) {
        ClusterId id = g_array_index(clusters, Cluster, i).id;
        GArray *own = store_load_cluster_members(store, run, id, error);
        if (!own)
            return nullptr;
        g_ptr_array_add(members, own);
    }
    return cluster_paths_new(members);
}

json_t *runs_to_json(const Run *run)
{
    return row_to_json(run_columns, row_of(run).cells);
}

bool runs_choose(const Call *call, int64_t *id, GError **error)
{
    g_auto(Run) run = {};
    if (!store_load_run(call->store, call->arguments.run, &run, error))
        return false;
    *id = run.id;
    return run.id || call->arguments.run == RUN_LATEST ||
           call_refuse(error, HTTP_NOT_FOUND, "there is no run '%" G_GINT64_FORMAT "'",
                       call->arguments.run);
}

static bool list_runs(Call *call, GError **error)
{
    g_autoptr(GArray) runs = store_load_runs(call->store, call->arguments.first_day,
                                             call->arguments.last_day, 0, INT64_MAX, error);
    for (size_t i = 0; runs && i < runs->len; i++)
        call_add(call, row_of(&g_array_index(runs, Run, i)).cells);
    return runs != nullptr;
}

static bool show_run(Call *call, GError **error)
{
    int64_t id;
    g_auto(Run) run = {};
    if (arguments_parse_run(call->key, &id) && !store_load_run(call->store, id, &run, error))
        return false;
    if (!run.id)
        return call_refuse(error, HTTP_NOT_FOUND, "there is no run '%.80s'", call->key);
    call_add(call, row_of(&run).cells);
    return true;
}

static const Column acceptance_columns[] = {
    {"accepted", COLUMN_BOOLEAN, "Always true; job_running in /v1/status tells when it is done."},
    {},
};

static bool start_run(Call *call, GError **error)
{
    const ApiDaemon *daemon = call->context->daemon;
    if (!daemon)
        return call_refuse(error, HTTP_UNAVAILABLE, "no daemon is running; use cleopatra analyze");
    daemon->start_run(daemon->context);
    call_add(call, &(Cell){.integer = true});
    return true;
}

const Route route_runs = {
    .method = "GET",
    .path = "/v1/runs",
    .summary = "The clustering runs, newest first.",
    .shape = SHAPE_LIST,
    .parameters = {&parameter_from, &parameter_to},
    .columns = run_columns,
    .handle = list_runs,
};

const Route route_run = {
    .method = "GET",
    .path = "/v1/runs/{id}",
    .summary = "One run, by its id or as \"latest\".",
    .columns = run_columns,
    .handle = show_run,
};

const Route route_start_run = {
    .method = "POST",
    .path = "/v1/runs",
    .summary = "Asks the daemon to run the job now.",
    .columns = acceptance_columns,
    .location = "/v1/runs/latest",
    .handle = start_run,
};
