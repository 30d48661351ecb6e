#include "daemon/cluster_run.h"

#include <math.h>

#include "daemon/cluster_history.h"
#include "daemon/cluster_records.h"
#include "store/runs.h"

struct ClusterRun {
    Run summary;
    GArray *records;
};

/* Covers the settings of the clustering and of the history beneath it. */
static char *digest_settings(const Settings *settings)
{
    const ClusterOptions *options = &settings->cluster;
    GString *text = g_string_new(NULL);
    char epsilon[G_ASCII_DTOSTR_BUF_SIZE], beta[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_printf(text, "%s %s %s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s",
                    cluster_method_names[options->method], cluster_period_names[options->period],
                    g_ascii_dtostr(epsilon, sizeof epsilon, options->epsilon), options->smoothing,
                    options->min_points, g_ascii_dtostr(beta, sizeof beta, options->beta));

    g_autoptr(GHashTable) remembered = settings_to_remember(settings);
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(remembered), (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next)
        g_string_append_printf(text, "\n%s=%s", (char *)key->data,
                               (char *)g_hash_table_lookup(remembered, key->data));
    g_autofree char *whole = g_string_free(text, false);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, whole, -1);
}

/* With no finished day, an empty history that ends yesterday. */
static History *load_finished_days(Store *reader, const HistoryState *state, Day today,
                                   GError **error)
{
    if (state->has_window && state->window_finished)
        return store_load_history(reader, state->first_day, state->last_day, error);
    History *history = g_new0(History, 1);
    history->paths = path_set_new(0);
    history->paths->first_day = history->paths->last_day = today - 1;
    return history;
}

static void summarise(Run *run, const History *history, const Clustering *clustering)
{
    run->day = history->paths->last_day;
    run->first_day = history->day_count > 0 ? history->days[0] : run->day;
    run->method = g_strdup(cluster_method_names[clustering->options.method]);
    run->period = g_strdup(cluster_period_names[clustering->options.period]);
    run->epsilon = clustering->options.epsilon;
    run->smoothing = clustering->options.smoothing;
    run->min_points = clustering->options.min_points;
    run->beta = clustering->options.beta;
    run->days = (int64_t)history->day_count;
    run->paths = (int64_t)history->paths->count;
    run->clusters = (int64_t)clustering->partition->cluster_count;
    for (size_t i = 0; i < clustering->partition->count; i++)
        run->members += clustering->partition->labels[i] != NOISE;
    run->subtrees = clustering->subtrees->len;
    run->h_avg = clustering->quality.h_avg;
    run->h_min = clustering->quality.h_min;
    run->s_avg = clustering->quality.s_avg;
    run->s_max = clustering->quality.s_max;
    run->quality_sampled = clustering->quality.sampled;
    run->drift = NAN;
    run->reason = g_strdup(clustering->reason);
}

static bool fill_run(ClusterRun *run, Store *reader, const HistoryState *state,
                     const Settings *settings, const JobRequest *request, GError **error)
{
    Run *summary = &run->summary;
    g_autoptr(GTimer) timer = g_timer_new();
    Day today = calendar_day_of(settings->history.calendar, request->now);
    g_autoptr(History) history = load_finished_days(reader, state, today, error);
    if (!history)
        return false;
    summary->load_seconds = g_timer_elapsed(timer, NULL);

    g_autoptr(Clustering) clustering = cluster_history(history, &settings->cluster, request->stop);
    summary->cluster_seconds = g_timer_elapsed(timer, NULL) - summary->load_seconds;

    summarise(summary, history, clustering);
    run->records = cluster_records_build(reader, history, clustering, request->stop, error);
    summary->total_seconds = g_timer_elapsed(timer, NULL);
    return run->records != NULL;
}

static bool make_unless_current(Store *reader, const Settings *settings, const JobRequest *request,
                                ClusterRun **made, GError **error)
{
    HistoryState state;
    g_auto(Run) latest = {0};
    if (!store_history_state(reader, &state, error) ||
        !store_load_run(reader, RUN_LATEST, &latest, error))
        return false;

    g_autoptr(ClusterRun) run = g_new0(ClusterRun, 1);
    run->summary.settings = digest_settings(settings);
    run->summary.history_version = state.version;
    run->summary.started_at = request->now;
    if (!request->force && latest.history_version == state.version &&
        g_strcmp0(latest.settings, run->summary.settings) == 0)
        return true;
    if (!fill_run(run, reader, &state, settings, request, error))
        return false;
    *made = g_steal_pointer(&run);
    return true;
}

bool cluster_run_make(Store *reader, const Settings *settings, const JobRequest *request,
                      ClusterRun **run, GError **error)
{
    *run = NULL;
    if (!store_begin_snapshot(reader, error))
        return false;
    bool made = make_unless_current(reader, settings, request, run, error);
    store_end_snapshot(reader);
    return made;
}

void cluster_run_free(ClusterRun *run)
{
    if (!run)
        return;
    run_clear(&run->summary);
    g_clear_pointer(&run->records, g_array_unref);
    g_free(run);
}

bool cluster_run_save(Store *writer, ClusterRun *run, GError **error)
{
    return store_save_run(writer, &run->summary, run->records, error);
}
