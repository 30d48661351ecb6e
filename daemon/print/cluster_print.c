#include "daemon/print/cluster_print.h"

#include <inttypes.h>
#include <math.h>

#include "daemon/cluster/quality.h"
#include "daemon/print/sparkline.h"
#include "daemon/print/terminal.h"
#include "store/events.h"
#include "store/runs.h"

constexpr int CLUSTERS_SHOWN = 30;
/* Where the labels and the sparklines start, and where the events' texts do. */
constexpr int LABEL_COLUMN = 40;
constexpr int EVENT_COLUMN = 23;

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_heading(const Run *run, FILE *out)
{
    char first[DAY_TEXT_SIZE], last[DAY_TEXT_SIZE];
    fprintf(out, "Clustering run %" PRId64, run->id);
    if (run->days > 0)
        fprintf(out, ": %" PRId64 " path%s over %" PRId64 " day%s, %s to %s", run->paths,
                plural(run->paths), run->days, plural(run->days), day_format(run->first_day, first),
                day_format(run->day, last));
    fprintf(out,
            "\n  method %s, period %s, epsilon %g, smoothing %" PRId64 ", min_points %" PRId64
            ", beta %g\n",
            run->method, run->period, run->epsilon, run->smoothing, run->min_points, run->beta);
}

static void print_findings(const Run *run, FILE *out)
{
    fprintf(out,
            "  %" PRId64 " cluster%s of %" PRId64 " path%s in all, with %" PRId64 " subtree%s\n",
            run->clusters, plural(run->clusters), run->members, plural(run->members), run->subtrees,
            plural(run->subtrees));
    if (!isnan(run->h_avg))
        fprintf(out, "  similarity within clusters:  %.2f on average, %.2f at worst\n", run->h_avg,
                run->h_min);
    if (!isnan(run->s_avg))
        fprintf(out, "  similarity between clusters: %.2f on average, %.2f at worst\n", run->s_avg,
                run->s_max);
    if (run->quality_sampled)
        fprintf(out, "  (similarities are from a sample of %d paths)\n", QUALITY_MAX_MEMBERS);
}

static bool print_cluster(Store *store, const Run *run, const Cluster *cluster, FILE *out,
                          GError **error)
{
    g_autoptr(GArray) curve = store_load_cluster_curve(store, run->id, cluster->id, error);
    if (!curve)
        return false;
    char id[PATH_ID_TEXT_SIZE];
    fprintf(out, "  %s  %7" PRId64 "  %9" PRId64 "  ", path_id_format(cluster->id, id),
            cluster->size, cluster->sessions);
    terminal_print_cut(cluster->label, LABEL_COLUMN, out);
    g_autofree char *sparkline = sparkline_draw(curve, TERMINAL_WIDTH - LABEL_COLUMN);
    fprintf(out, "    %-*s%s\n", LABEL_COLUMN - 4, cluster->shape, sparkline);
    if (bot_share_is_automated(cluster->bot_share))
        fprintf(out, "    probably automated: %.0f%% of its sessions behave like robots\n",
                100 * cluster->bot_share);
    return true;
}

static bool print_table(Store *store, const Run *run, FILE *out, GError **error)
{
    g_autoptr(GArray) clusters = store_load_clusters(store, run->id, error);
    if (!clusters)
        return false;
    fprintf(out, "\n  %-16s  %7s  %9s  %s\n", "cluster, shape", "paths", "sessions",
            "label, share of sessions over time");
    for (size_t i = 0; i < MIN(clusters->len, CLUSTERS_SHOWN); i++)
        if (!print_cluster(store, run, &g_array_index(clusters, Cluster, i), out, error))
            return false;
    if (clusters->len > CLUSTERS_SHOWN)
        fprintf(out, "  and %u more: cleopatra get /v1/clusters\n", clusters->len - CLUSTERS_SHOWN);
    return true;
}

static bool print_events(Store *store, const Run *run, Day since, FILE *out, GError **error)
{
    g_autoptr(GArray) events = store_load_events(store, run->id, since, run->day, error);
    if (!events)
        return false;
    char day[DAY_TEXT_SIZE];
    if (events->len > 0)
        fprintf(out, "\n%u event%s %s %s\n", events->len, plural(events->len),
                since < run->day ? "since" : "on", day_format(since, day));
    else if (!isnan(run->drift))
        fputs("\nNo new events.\n", out);
    for (size_t i = 0; i < events->len; i++) {
        const Event *event = &g_array_index(events, Event, i);
        fprintf(out, "  %s  %-7s  ", day_format(event->day, day), event_kind_names[event->kind]);
        terminal_print_wrapped(event->text, EVENT_COLUMN, out);
    }
    return true;
}

bool cluster_print_latest(Store *store, Day since, FILE *out, GError **error)
{
    g_auto(Run) run = {};
    if (!store_load_run(store, RUN_LATEST, &run, error))
        return false;
    print_heading(&run, out);
    if (run.reason) {
        g_autofree char *sentences = g_strconcat("No clusters. ", run.reason, nullptr);
        fputs("  ", out);
        terminal_print_wrapped(sentences, 2, out);
    } else {
        print_findings(&run, out);
        if (!print_table(store, &run, out, error))
            return false;
    }
    return print_events(store, &run, MIN(since, run.day), out, error);
}
