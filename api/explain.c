#include "daemon/history/explain.h"

#include "api/comparison.h"
#include "api/runs.h"
#include "api/scan.h"

static const Column factor_columns[] = {
    {"dimension", COLUMN_TEXT, "One of referrer, entry, agent, assets and status."},
    {"value", COLUMN_TEXT, "What these sessions have in common there."},
    {"before", COLUMN_REAL, "Their number per observed day in the period before."},
    {"after", COLUMN_REAL, "The same in the period."},
    {"change", COLUMN_REAL, "After less before."},
    {},
};

/* No path supports a cluster that the run does not have. */
static ClusterPaths *load_cluster(const Call *call, GError **error)
{
    int64_t run;
    g_autoptr(GArray) clusters = g_array_new(false, false, sizeof(Cluster));
    g_array_append_vals(clusters, &(Cluster){.id = call->arguments.cluster}, 1);
    return runs_choose(call, &run, error) ? runs_load_paths(call->store, run, clusters, error)
                                          : nullptr;
}

static GArray *find_factors(const Call *call, const ClusterPaths *cluster, GError **error)
{
    Comparison periods;
    HistoryState state;
    if (!comparison_of_call(call, &periods, error) ||
        !store_history_state(call->store, &state, error))
        return nullptr;
    g_autoptr(GArray) days =
        store_load_observed_days(call->store, periods.previous_first_day, periods.last_day, error);
    const GPtrArray *pages = call->arguments.pages;
    ExplainQuestion question = {
        .pages = (const char *const *)pages->pdata,
        .page_count = pages->len,
        .cluster = cluster,
        .first_day = periods.first_day,
        .deadline = call->context->deadline,
    };
    SessionScan scan = {.blocks = scan_blocks(call, state.rolled_through),
                        .options = call->context->history,
                        .days = days};
    return days ? explain(&scan, &question, error) : nullptr;
}

static bool list_factors(Call *call, GError **error)
{
    if (call->arguments.cluster && call->arguments.pages->len > 0)
        return call_refuse(error, HTTP_BAD_REQUEST, "give 'page' or 'cluster', not both");
    g_autoptr(ClusterPaths) cluster = call->arguments.cluster ? load_cluster(call, error) : nullptr;
    if (call->arguments.cluster && !cluster)
        return false;
    g_autoptr(GArray) factors = find_factors(call, cluster, error);
    if (!factors && (*error)->domain == EXPLAIN_TOO_SLOW) {
        g_clear_error(error);
        return scan_refuse_late(error);
    }
    for (guint i = 0; factors && i < factors->len; i++) {
        const Factor *factor = &g_array_index(factors, Factor, i);
        call_add(call, (Cell[]){
                           {.text = dimension_names[factor->dimension]},
                           {.text = factor->value},
                           {.real = factor->before},
                           {.real = factor->after},
                           {.real = factor->after - factor->before},
                       });
    }
    return factors != nullptr;
}

const Route route_explain = {
    .method = "GET",
    .path = "/v1/explain",
    .summary = "What lies behind the change in a page, a cluster or the site, largest first.",
    .shape = SHAPE_LIST,
    .parameters = {&parameter_pages, &parameter_cluster, &parameter_run, &parameter_from,
                   &parameter_to},
    .columns = factor_columns,
    .scans = true,
    .handle = list_factors,
};
