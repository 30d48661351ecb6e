#include "store/runs.h"

#include "store/query.h"

/* In the order of read_run and bind_run. */
#define RUN_COLUMNS                                                                                \
    "day, first_day, settings, history_version, replay, compared_with, method, period,"            \
    " epsilon, smoothing, min_points, beta,"                                                       \
    " days, paths, clusters, members, subtrees, h_avg, h_min, s_avg, s_max, quality_sampled,"      \
    " drift, reason, started_at, load_seconds, cluster_seconds, total_seconds"

/* The version comes first because a change of time zone can move the last day back. */
#define NEWEST_FIRST " ORDER BY history_version DESC, day DESC, id DESC"

void run_clear(Run *run)
{
    g_free(run->settings);
    g_free(run->method);
    g_free(run->period);
    g_free(run->reason);
    *run = (Run){};
}

static Run read_run(Query *query)
{
    Run run;
    int column = 0;
    run.id = query_int(query, column++);
    run.day = (Day)query_int(query, column++);
    run.first_day = (Day)query_int(query, column++);
    run.settings = g_strdup(query_text(query, column++));
    run.history_version = query_int(query, column++);
    run.replay = query_int(query, column++);
    run.compared_with = query_int(query, column++);
    run.method = g_strdup(query_text(query, column++));
    run.period = g_strdup(query_text(query, column++));
    run.epsilon = query_real(query, column++);
    run.smoothing = query_int(query, column++);
    run.min_points = query_int(query, column++);
    run.beta = query_real(query, column++);
    run.days = query_int(query, column++);
    run.paths = query_int(query, column++);
    run.clusters = query_int(query, column++);
    run.members = query_int(query, column++);
    run.subtrees = query_int(query, column++);
    run.h_avg = query_real(query, column++);
    run.h_min = query_real(query, column++);
    run.s_avg = query_real(query, column++);
    run.s_max = query_real(query, column++);
    run.quality_sampled = query_int(query, column++);
    run.drift = query_real(query, column++);
    run.reason = g_strdup(query_text(query, column++));
    run.started_at = query_int(query, column++);
    run.load_seconds = query_real(query, column++);
    run.cluster_seconds = query_real(query, column++);
    run.total_seconds = query_real(query, column);
    return run;
}

static void bind_run(Query *query, const Run *run)
{
    query_bind_int(query, run->day);
    query_bind_int(query, run->first_day);
    query_bind_text(query, run->settings);
    query_bind_int(query, run->history_version);
    query_bind_int(query, run->replay);
    query_bind_int(query, run->compared_with);
    query_bind_text(query, run->method);
    query_bind_text(query, run->period);
    query_bind_real(query, run->epsilon);
    query_bind_int(query, run->smoothing);
    query_bind_int(query, run->min_points);
    query_bind_real(query, run->beta);
    query_bind_int(query, run->days);
    query_bind_int(query, run->paths);
    query_bind_int(query, run->clusters);
    query_bind_int(query, run->members);
    query_bind_int(query, run->subtrees);
    query_bind_real(query, run->h_avg);
    query_bind_real(query, run->h_min);
    query_bind_real(query, run->s_avg);
    query_bind_real(query, run->s_max);
    query_bind_int(query, run->quality_sampled);
    query_bind_real(query, run->drift);
    query_bind_text(query, run->reason);
    query_bind_int(query, run->started_at);
    query_bind_real(query, run->load_seconds);
    query_bind_real(query, run->cluster_seconds);
    query_bind_real(query, run->total_seconds);
}

GArray *store_load_runs(Store *store, Day first, Day last, int64_t offset, int64_t limit,
                        GError **error)
{
    GArray *runs = g_array_new(false, false, sizeof(Run));
    g_array_set_clear_func(runs, (GDestroyNotify)run_clear);
    Query *query =
        query_open(store, "SELECT id, " RUN_COLUMNS
                          " FROM runs WHERE day BETWEEN ? AND ?" NEWEST_FIRST " LIMIT ? OFFSET ?");
    query_bind_int(query, first);
    query_bind_int(query, last);
    query_bind_int(query, limit);
    query_bind_int(query, offset);
    while (query_next(query)) {
        Run run = read_run(query);
        g_array_append_val(runs, run);
    }
    return query_finish_array(query, runs, error);
}

bool store_load_run(Store *store, int64_t id, Run *run, GError **error)
{
    Query *query =
        query_open(store, "SELECT id, " RUN_COLUMNS " FROM runs WHERE ? IN (id, " G_STRINGIFY(
                              RUN_LATEST) ")" NEWEST_FIRST " LIMIT 1");
    query_bind_int(query, id);
    *run = query_next(query) ? read_run(query) : (Run){};
    return query_finish(query, error);
}

bool store_load_run_as_of(Store *store, const char *settings, Day day, Run *run, GError **error)
{
    Query *query = query_open(store, "SELECT id, " RUN_COLUMNS " FROM runs WHERE settings = ?"
                                     " AND day <= ? AND days > 0 ORDER BY day DESC LIMIT 1");
    query_bind_text(query, settings);
    query_bind_int(query, day);
    *run = query_next(query) ? read_run(query) : (Run){};
    return query_finish(query, error);
}

static bool delete_replaced_runs(Store *store, const Run *run, GError **error)
{
    Query *query =
        query_open(store, "DELETE FROM runs WHERE (day = ? AND settings = ?) OR days = 0");
    query_bind_int(query, run->day);
    query_bind_text(query, run->settings);
    return query_execute(query, error);
}

bool store_save_run(Store *store, Run *run, const GArray *records, GError **error)
{
    if (!delete_replaced_runs(store, run, error))
        return false;
    Query *query =
        query_open(store, "INSERT INTO runs (" RUN_COLUMNS ") VALUES (?, ?, ?, ?, ?, ?, ?, ?,"
                          " ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    bind_run(query, run);
    query_run(query);
    run->id = query_inserted_id(query);
    return query_finish(query, error) && store_save_clusters(store, run->id, records, error);
}
