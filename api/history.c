#include "api/runs.h"

static const Column history_columns[] = {
    {"time", COLUMN_TIME, "The start of the day in the history's time zone."},
    {"day", COLUMN_DAY, "A day with sessions."},
    {"id", COLUMN_TEXT, "What the curve belongs to."},
    {"label", COLUMN_TEXT, "Its name."},
    {"sessions", COLUMN_INTEGER, "The day's sessions that support it, each once."},
    {"support", COLUMN_REAL, "Their share of all the day's sessions."},
    {0},
};

static void add_point(Call *call, const char *id, const char *label, const DaySupport *point)
{
    if (point->day >= call->arguments.first_day && point->day <= call->arguments.last_day)
        call_add(call,
                 (Cell[]){
                     {.integer = calendar_day_start(call->context->history->calendar, point->day)},
                     {.integer = point->day},
                     {.text = id},
                     {.text = label},
                     {.integer = point->sessions},
                     {.real = (double)point->sessions / point->group_size},
                 });
}

/* The curves of one run all have the same days. */
static void add_by_day(Call *call, const GArray *clusters, const GPtrArray *curves)
{
    size_t days = curves->len > 0 ? ((const GArray *)curves->pdata[0])->len : 0;
    for (size_t day = 0; day < days; day++)
        for (size_t i = 0; i < clusters->len; i++) {
            const Cluster *cluster = &g_array_index(clusters, Cluster, i);
            const GArray *curve = curves->pdata[i];
            char id[PATH_ID_TEXT_SIZE];
            add_point(call, path_id_format(cluster->id, id), cluster->label,
                      &g_array_index(curve, DaySupport, day));
        }
}

static bool list_cluster_curves(Call *call, GError **error)
{
    int64_t run;
    if (!runs_choose(call, &run, error))
        return false;
    g_autoptr(GArray) clusters = store_load_clusters(call->store, run, error);
    if (!clusters)
        return false;
    g_autoptr(GPtrArray) curves = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (size_t i = 0; i < clusters->len; i++) {
        ClusterId id = g_array_index(clusters, Cluster, i).id;
        GArray *curve = store_load_cluster_curve(call->store, run, id, error);
        if (!curve)
            return false;
        g_ptr_array_add(curves, curve);
    }
    add_by_day(call, clusters, curves);
    return true;
}

const Route route_history = {
    .method = "GET",
    .path = "/v1/history",
    .summary = "The daily curves of all the clusters of a run, oldest day first.",
    .shape = SHAPE_SERIES,
    .parameters = {&parameter_of, &parameter_from, &parameter_to, &parameter_run},
    .columns = history_columns,
    .handle = list_cluster_curves,
};
