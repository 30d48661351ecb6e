#include "daemon/run/cluster_run.h"

#include "daemon/rollup.h"
#include "daemon/run/cluster_history.h"
#include "daemon/run/cluster_records.h"
#include "daemon/run/drift_link.h"
#include "daemon/run/job_window.h"
#include "daemon/run/replay.h"

struct ClusterRun {
    Findings latest;
    GArray *plan; /* see replay_plan */
    const GArray *screened;
};

/* Covers the settings of the clustering and of the history beneath it. */
static char *digest_settings(const Settings *settings)
{
    const ClusterOptions *options = &settings->cluster;
    GString *text = g_string_new(nullptr);
    char epsilon[G_ASCII_DTOSTR_BUF_SIZE], beta[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_printf(text, "%s %s %s %" G_GINT64_FORMAT " %" G_GINT64_FORMAT " %s",
                    cluster_method_names[options->method], cluster_period_names[options->period],
                    g_ascii_dtostr(epsilon, sizeof epsilon, options->epsilon), options->smoothing,
                    options->min_points, g_ascii_dtostr(beta, sizeof beta, options->beta));
    job_window_describe_settings(text, settings);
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
    run->reason = g_strdup(clustering->reason);
}

static void findings_clear(Findings *findings)
{
    run_clear(&findings->summary);
    g_clear_pointer(&findings->records, g_array_unref);
    g_clear_pointer(&findings->paths, path_set_free);
    g_clear_pointer(&findings->days, drift_days_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Findings, findings_clear)

/* Takes the paths from `history`. `timer` has run since it began to be loaded. */
static bool find_clusters(Findings *findings, Store *reader, History *history, GTimer *timer,
                          const GArray *screened, const Settings *settings,
                          const JobRequest *request, GError **error)
{
    Run *summary = &findings->summary;
    summary->settings = digest_settings(settings);
    summary->started_at = request->now;
    summary->load_seconds = g_timer_elapsed(timer, nullptr);

    g_autoptr(Clustering) clustering = cluster_history(history, &settings->cluster, request->stop);
    summary->cluster_seconds = g_timer_elapsed(timer, nullptr) - summary->load_seconds;

    summarise(summary, history, clustering);
    findings->records =
        cluster_records_build(reader, history, clustering, screened, request->stop, error);
    findings->days = drift_days_new(history->days, clustering->baseline, history->day_count);
    findings->options = &settings->history;
    findings->paths = g_steal_pointer(&history->paths);
    summary->total_seconds = g_timer_elapsed(timer, nullptr);
    return findings->records != nullptr;
}

static bool make_unless_current(Store *reader, const Settings *settings, const JobRequest *request,
                                const GArray *screened, ClusterRun **made, GError **error)
{
    HistoryState state;
    g_auto(Run) latest = {};
    if (!store_history_state(reader, &state, error) ||
        !store_load_run(reader, RUN_LATEST, &latest, error))
        return false;

    g_autofree char *digest = digest_settings(settings);
    g_autoptr(ClusterRun) run = g_new0(ClusterRun, 1);
    run->screened = screened;
    run->plan = replay_plan(reader, &state, digest, request, error);
    if (!run->plan)
        return false;
    if (!request->force && run->plan->len == 0 && latest.history_version == state.version &&
        g_strcmp0(latest.settings, digest) == 0)
        return true;

    g_autoptr(GTimer) timer = g_timer_new();
    Day today = calendar_day_of(settings->history.calendar, request->now);
    g_autoptr(History) history = load_finished_days(reader, &state, today, error);
    run->latest.summary.history_version = state.version;
    if (!history ||
        !find_clusters(&run->latest, reader, history, timer, screened, settings, request, error))
        return false;
    *made = g_steal_pointer(&run);
    return true;
}

bool cluster_run_make(Store *reader, const Settings *settings, const JobRequest *request,
                      const GArray *screened, ClusterRun **run, GError **error)
{
    *run = nullptr;
    if (!store_begin_snapshot(reader, error))
        return false;
    bool made = make_unless_current(reader, settings, request, screened, run, error);
    store_end_snapshot(reader);
    return made;
}

void cluster_run_free(ClusterRun *run)
{
    if (!run)
        return;
    findings_clear(&run->latest);
    g_clear_pointer(&run->plan, g_array_unref);
    g_free(run);
}

static bool needs_replay(const ClusterRun *run)
{
    return run->plan->len > 1;
}

bool cluster_run_save(Store *writer, ClusterRun *run, GError **error)
{
    return drift_link_and_save(writer, &run->latest, needs_replay(run), error);
}

static bool save_findings(Store *writer, void *findings, GError **error)
{
    return drift_link_and_save(writer, findings, false, error);
}

static bool find_as_of(Findings *findings, Store *reader, Day day, const GArray *screened,
                       const Settings *settings, const JobRequest *request, GError **error)
{
    if (!store_begin_snapshot(reader, error))
        return false;
    g_autoptr(GTimer) timer = g_timer_new();
    g_autoptr(History) history = rollup_history_as_of(reader, &settings->history, day, error);
    bool found = history && find_clusters(findings, reader, history, timer, screened, settings,
                                          request, error);
    store_end_snapshot(reader);
    return found;
}

bool cluster_run_replay(Store *reader, Store *writer, ClusterRun *run, const Settings *settings,
                        const JobRequest *request, GError **error)
{
    if (!needs_replay(run))
        return true;
    for (guint i = 0; i + 1 < run->plan->len; i++) {
        /* With the latest run's version, whatever roll-ups come meanwhile, it sorts behind it. */
        g_auto(Findings) past = {
            .summary = {.history_version = run->latest.summary.history_version, .replay = true}};
        Day day = g_array_index(run->plan, DayTotals, i).day;
        if (!find_as_of(&past, reader, day, run->screened, settings, request, error))
            return false;
        if (request->stop && *request->stop)
            return true;
        if (!store_write(writer, STORE_LAZY, save_findings, &past, error))
            return false;
    }
    return store_write(writer, STORE_LAZY, save_findings, &run->latest, error);
}
