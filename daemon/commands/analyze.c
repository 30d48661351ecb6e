#include <time.h>

#include "daemon/commands/command.h"
#include "daemon/print/classify_print.h"
#include "daemon/print/cluster_print.h"
#include "daemon/print/terminal.h"
#include "daemon/rollup.h"
#include "daemon/run/job.h"
#include "daemon/run/watcher.h"
#include "store/alerts.h"

static bool parse_request(Invocation *invocation, JobRequest *request, Day *since, GError **error)
{
    g_autofree char *only = nullptr;
    g_autofree char *since_text = nullptr;
    const GOptionEntry options[] = {
        {"since", 0, 0, G_OPTION_ARG_STRING, &since_text, "Replay each day from this one on",
         "DAY"},
        {"only", 0, 0, G_OPTION_ARG_STRING, &only, "Do one half of the job", "cluster|classify"},
        {},
    };
    if (!invocation_parse(invocation, options, error))
        return false;
    if (invocation->argument_count > 0)
        return invocation_misused(error, "analyze takes no files; read them with import first");
    request->cluster = !only || g_str_equal(only, "cluster");
    request->classify = !only || g_str_equal(only, "classify");
    if (!request->cluster && !request->classify)
        return invocation_misused(error, "--only must be cluster or classify, not \"%s\"", only);
    if (since_text && !request->cluster)
        return invocation_misused(error, "--since replays the clustering, which --only leaves out");
    if (!invocation_day("--since", since_text, since, error))
        return false;
    request->since = since_text ? since : nullptr;
    return true;
}

static bool print_results(Store *store, const JobRequest *request, GError **error)
{
    if (request->cluster &&
        !cluster_print_latest(store, request->since ? *request->since : DAY_MAX, stdout, error))
        return false;
    if (request->cluster && request->classify)
        putchar('\n');
    return !request->classify || classify_print_stored(store, stdout, error);
}

static void print_alerts(const GArray *alerts)
{
    puts(alerts->len ? "\nThe watches would have raised:"
                     : "\nThe watches would have raised nothing.");
    for (guint i = 0; i < alerts->len; i++) {
        const Alert *alert = &g_array_index(alerts, Alert, i);
        int column = printf("  %-15s", alert_kind_names[alert->kind]);
        terminal_print_wrapped(alert->text, column, stdout);
    }
}

static bool run_analyze(Invocation *invocation, GError **error)
{
    JobRequest request = {.force = true, .now = time(nullptr)};
    Day since;
    if (!parse_request(invocation, &request, &since, error) ||
        !invocation_open(invocation, OPEN_TO_WRITE, error))
        return false;
    Store *store = invocation->store;
    const Settings *settings = invocation->settings;
    if (!rollup_run(store, settings, request.now, nullptr, error) ||
        !job_run(store, settings, &request, error))
        return false;
    g_autoptr(GArray) alerts =
        request.since ? watcher_replay(store, settings, since, request.now, error) : nullptr;
    if ((request.since && !alerts) || !store_sync(store, error) ||
        !print_results(store, &request, error))
        return false;
    if (alerts)
        print_alerts(alerts);
    return true;
}

const Command command_analyze = {
    .name = "analyze",
    .arguments = "[--since DAY] [--only cluster|classify]",
    .summary = "Cluster the paths and train the classifiers now, and print a summary",
    .examples = "  cleopatra analyze\n"
                "  cleopatra analyze --since 2026-01-31\n"
                "  cleopatra analyze --only cluster --set cluster.epsilon=0.1",
    .run = run_analyze,
};
