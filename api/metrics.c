#include <math.h>

#include "api/metrics_text.h"
#include "api/route.h"
#include "api/timings.h"
#include "daemon/ingest/reject.h"
#include "store/alerts.h"
#include "store/blocks.h"
#include "store/history.h"
#include "store/models.h"
#include "store/outbox.h"
#include "store/runs.h"
#include "store/sources.h"

constexpr int MOST_SOURCES = 100;

static double unless_zero(int64_t time)
{
    return time ? (double)time : NAN;
}

static int64_t rejected_for(const GArray *rejects, const char *reason)
{
    for (guint i = 0; i < rejects->len; i++)
        if (g_str_equal(g_array_index(rejects, RejectCount, i).reason, reason))
            return g_array_index(rejects, RejectCount, i).lines;
    return 0;
}

/* Every reason is there from the start, or rate() would miss its first lines. */
static void write_lines(GString *text, const ReadingStatus *reading)
{
    MetricFamily lines = metrics_begin(text, "lines_total", "Lines read, by what became of them.");
    metrics_add(lines, reading->parsed, "outcome", OUTCOME_PARSED, nullptr);
    metrics_add(lines, reading->rejected, "outcome", "rejected", nullptr);
    metrics_add(lines, reading->skipped, "outcome", OUTCOME_SKIPPED, nullptr);
    MetricFamily rejects =
        metrics_begin(text, "rejected_lines_total", "Lines that did not parse, by reason.");
    for (RejectReason reason = 0; reason < REJECT_REASON_COUNT; reason++)
        metrics_add(rejects, rejected_for(reading->rejects, reject_name(reason)), "reason",
                    reject_name(reason), nullptr);
}

static double source_lag(const SourceStatus *source)
{
    return source->unread_bytes;
}

static double source_newest_hit(const SourceStatus *source)
{
    return unless_zero(source->newest_hit);
}

static double source_problem(const SourceStatus *source)
{
    return source->problem != nullptr;
}

static const struct {
    const char *name;
    const char *help;
    double (*value)(const SourceStatus *source);
} source_metrics[] = {
    {"source_lag_bytes", "What was still unread when lines were last stored.", source_lag},
    {"source_newest_hit_timestamp_seconds", "The time of the newest hit.", source_newest_hit},
    {"source_problem", "1 while something keeps the source from being read.", source_problem},
};

/* Imported files are left out, since each would be a new series that never changes. */
static bool is_live(const SourceStatus *source, const GArray *streams)
{
    for (guint i = 0; !source->followed && i < streams->len; i++)
        if (g_str_equal(g_array_index(streams, LiveStream, i).source, source->name))
            return true;
    return source->followed;
}

static bool write_reading(GString *text, const Call *call, GError **error)
{
    g_autoptr(ReadingStatus) reading = store_reading_status(call->store, MOST_SOURCES, error);
    g_autoptr(GArray) streams = reading ? store_load_live_streams(call->store, error) : nullptr;
    if (!streams)
        return false;
    write_lines(text, reading);
    for (size_t i = 0; i < G_N_ELEMENTS(source_metrics); i++) {
        MetricFamily family = metrics_begin(text, source_metrics[i].name, source_metrics[i].help);
        for (guint j = 0; j < reading->sources->len; j++) {
            const SourceStatus *source = &g_array_index(reading->sources, SourceStatus, j);
            if (is_live(source, streams))
                metrics_add(family, source_metrics[i].value(source), "source", source->name,
                            nullptr);
        }
    }
    return true;
}

static bool write_history(GString *text, const Call *call, GError **error)
{
    HistoryState history;
    int64_t newest_block;
    if (!store_history_state(call->store, &history, error) ||
        !store_newest_block(call->store, &newest_block, error))
        return false;
    metrics_single(text, "caught_up", "1 when the lines that were there a roll-up ago are counted.",
                   call_is_caught_up(call, history.rolled_through, newest_block));
    metrics_single(text, "paths", "Tracked paths.", history.path_count);
    return true;
}

static bool write_run(GString *text, const Call *call, GError **error)
{
    g_auto(Run) run = {};
    if (!store_load_run(call->store, RUN_LATEST, &run, error))
        return false;
    metrics_single(text, "clusters", "Clusters in the newest run.", run.clusters);
    metrics_single(text, "drift_score", "How far the newest run is from the one before, 0 to 1.",
                   run.id ? run.drift : NAN);
    metrics_single(text, "last_run_timestamp_seconds", "When the newest run began.",
                   unless_zero(run.started_at));
    metrics_single(text, "last_run_duration_seconds", "How long the newest run took.",
                   run.id ? run.total_seconds : NAN);
    return true;
}

static bool write_alerts(GString *text, const Call *call, GError **error)
{
    g_autoptr(GArray) alerts = store_load_last_alerts(call->store, INT64_MAX, error);
    if (!alerts)
        return false;
    MetricFamily family = metrics_begin(text, "open_alerts", "Alerts whose incident still lasts.");
    for (AlertKind kind = 0; alert_kind_names[kind]; kind++) {
        size_t open = 0;
        for (guint i = 0; i < alerts->len; i++)
            open += g_array_index(alerts, Alert, i).kind == kind;
        if (kind != ALERT_RECOVERED)
            metrics_add(family, open, "kind", alert_kind_names[kind], nullptr);
    }
    return true;
}

static const struct {
    const char *name;
    const char *help;
    const char *key; /* in a target's summary */
} model_metrics[] = {
    {"model_accuracy_ratio", "The served model's cross-validated accuracy.", "accuracy"},
    {"model_floor_accuracy_ratio", "The accuracy of the commonest class.", "floor_accuracy"},
    {"model_roc_area", "The area under the served model's ROC curve.", "roc_area"},
};

static bool write_models(GString *text, const Call *call, GError **error)
{
    g_autoptr(json_t) targets = store_load_model_targets(call->store, error);
    for (size_t i = 0; targets && i < G_N_ELEMENTS(model_metrics); i++) {
        MetricFamily family = metrics_begin(text, model_metrics[i].name, model_metrics[i].help);
        for (size_t j = 0; j < json_array_size(targets); j++) {
            const json_t *summary = json_array_get(targets, j);
            const json_t *score = json_object_get(summary, model_metrics[i].key);
            if (json_is_number(score))
                metrics_add(family, json_number_value(score), "target",
                            json_string_value(json_object_get(summary, "target")), nullptr);
        }
    }
    return targets != nullptr;
}

static bool write_webhook(GString *text, const Call *call, GError **error)
{
    g_auto(Outbox) outbox = {};
    if (!store_load_outbox(call->store, &outbox, error))
        return false;
    MetricFamily messages =
        metrics_begin(text, "webhook_messages_total", "Messages that the webhook is done with.");
    metrics_add(messages, outbox.delivered, "outcome", "delivered", nullptr);
    metrics_add(messages, outbox.given_up, "outcome", "given_up", nullptr);
    metrics_single(text, "webhook_pending_messages", "Messages that wait to be sent.",
                   outbox.pending);
    metrics_single(text, "webhook_failing", "1 when the last attempt to send one failed.",
                   outbox.failure != nullptr);
    return true;
}

static void add_durations(GString *text, const RouteTiming *route)
{
    MetricFamily buckets = {text, "http_request_duration_seconds_bucket"};
    for (size_t i = 0; i < TIMING_BUCKETS; i++) {
        char bound[G_ASCII_DTOSTR_BUF_SIZE];
        metrics_add(buckets, route->within[i], "method", route->method, "route", route->path, "le",
                    g_ascii_formatd(bound, sizeof bound, "%g", timing_bounds[i]), nullptr);
    }
    metrics_add(buckets, route->count, "method", route->method, "route", route->path, "le", "+Inf",
                nullptr);
    metrics_add((MetricFamily){text, "http_request_duration_seconds_sum"}, route->seconds, "method",
                route->method, "route", route->path, nullptr);
    metrics_add((MetricFamily){text, "http_request_duration_seconds_count"}, route->count, "method",
                route->method, "route", route->path, nullptr);
}

static void write_requests(GString *text, RequestTimings *timings)
{
    g_autoptr(GArray) routes = timings_read(timings);
    MetricFamily requests = metrics_begin(text, "http_requests_total", "Requests to this API.");
    for (guint i = 0; i < routes->len; i++) {
        const RouteTiming *route = &g_array_index(routes, RouteTiming, i);
        for (int digit = 2; digit < TIMING_STATUS_CLASSES; digit++)
            metrics_add(requests, route->by_status[digit], "method", route->method, "route",
                        route->path, "class", (char[]){(char)('0' + digit), 'x', 'x', 0}, nullptr);
    }
    metrics_declare(text, "http_request_duration_seconds", "histogram", "The time to answer them.");
    for (guint i = 0; i < routes->len; i++)
        add_durations(text, &g_array_index(routes, RouteTiming, i));
}

static bool show_metrics(Call *call, GError **error)
{
    GString *text = call->text;
    if (!write_reading(text, call, error) || !write_history(text, call, error) ||
        !write_run(text, call, error) || !write_alerts(text, call, error) ||
        !write_models(text, call, error) || !write_webhook(text, call, error))
        return false;
    const ApiDaemon *daemon = call->context->daemon;
    if (daemon)
        daemon->write_metrics(daemon->context, text);
    if (call->context->timings)
        write_requests(text, call->context->timings);
    return true;
}

const Route route_metrics = {
    .method = "GET",
    .path = "/metrics",
    .summary = "Figures for Prometheus, in its text format.",
    .shape = SHAPE_TEXT,
    .content_type = CONTENT_TYPE_METRICS,
    .live = true,
    .handle = show_metrics,
};
