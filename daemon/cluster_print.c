#include "daemon/cluster_print.h"

#include <inttypes.h>
#include <math.h>

#include "daemon/cluster/quality.h"
#include "store/runs.h"

#define CLUSTERS_SHOWN 15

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
            "\n  method %s, epsilon %g, smoothing %" PRId64 ", min_points %" PRId64 ", beta %g\n",
            run->method, run->epsilon, run->smoothing, run->min_points, run->beta);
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

static void print_table(const GArray *clusters, FILE *out)
{
    fprintf(out, "\n  %-16s  %6s  %9s  %s\n", "cluster", "paths", "sessions", "sections");
    for (size_t i = 0; i < MIN(clusters->len, CLUSTERS_SHOWN); i++) {
        const Cluster *cluster = &g_array_index(clusters, Cluster, i);
        char id[PATH_ID_TEXT_SIZE];
        fprintf(out, "  %s  %6" PRId64 "  %9" PRId64 "  %s\n", path_id_format(cluster->id, id),
                cluster->size, cluster->sessions, cluster->label);
    }
    if (clusters->len > CLUSTERS_SHOWN)
        fprintf(out, "  and %u more: cleopatra get /v1/clusters\n", clusters->len - CLUSTERS_SHOWN);
}

bool cluster_print_latest(Store *store, FILE *out, GError **error)
{
    g_auto(Run) run = {0};
    if (!store_load_run(store, RUN_LATEST, &run, error))
        return false;
    g_autoptr(GArray) clusters = store_load_clusters(store, run.id, error);
    if (!clusters)
        return false;

    print_heading(&run, out);
    if (run.reason) {
        fprintf(out, "  No clusters. %s\n", run.reason);
    } else {
        print_findings(&run, out);
        print_table(clusters, out);
    }
    return true;
}
