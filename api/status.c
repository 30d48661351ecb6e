#include "api/runs.h"
#include "api/warnings.h"
#include "store/blocks.h"
#include "store/outbox.h"
#include "store/sources.h"

#define LISTED_SOURCES 100

static const Column line_columns[] = {
    {"read", COLUMN_INTEGER, "Lines read from all sources."},
    {"parsed", COLUMN_INTEGER, "Those that became a hit, before overlap is removed."},
    {"rejected", COLUMN_INTEGER, "Those that could not be parsed."},
    {"skipped", COLUMN_INTEGER, "Those that tell of no request, such as a server's own messages."},
    {},
};

static const Column reject_columns[] = {
    {"reason", COLUMN_TEXT, "Why the lines did not parse."},
    {"lines", COLUMN_INTEGER, "How many there were."},
    {"example", COLUMN_TEXT, "One of them, masked."},
    {},
};

static const Column source_columns[] = {
    {"name", COLUMN_TEXT, "A followed path, or an imported file."},
    {"followed", COLUMN_BOOLEAN, "Whether the daemon that ran last followed it."},
    {"format", COLUMN_TEXT, "The format of its last hit; null before the first.", .nullable = true},
    {"parsed", COLUMN_INTEGER, "Its lines that became a hit."},
    {"rejected", COLUMN_INTEGER, "Its lines that could not be parsed."},
    {"skipped", COLUMN_INTEGER, "Its lines that tell of no request."},
    {"lag", COLUMN_INTEGER, "The bytes that were still to be read at read_at."},
    {"read_at", COLUMN_TIME, "When its lines were last stored; null before the first.",
     .nullable = true},
    {"newest_hit", COLUMN_TIME, "The time of its newest hit; null before the first.",
     .nullable = true},
    {"problem", COLUMN_TEXT, "What keeps it from being read, or null.", .nullable = true},
    {},
};

static const Column window_columns[] = {
    {"first_day", COLUMN_DAY, "The first day that the paths' totals cover."},
    {"last_day", COLUMN_DAY, "The last."},
    {},
};

static const Column webhook_columns[] = {
    {"pending", COLUMN_INTEGER, "Messages that wait to be sent."},
    {"delivered", COLUMN_INTEGER, "Messages that it accepted."},
    {"given_up", COLUMN_INTEGER, "Messages that it refused for good, or that waited too long."},
    {"last_delivery", COLUMN_TIME, "When it last accepted one; null before the first.",
     .nullable = true},
    {"failure", COLUMN_TEXT, "Why the last attempt failed; null if it did not.", .nullable = true},
    {},
};

static const Column status_columns[] = {
    {"caught_up", COLUMN_BOOLEAN, "Whether all lines that were there a roll-up ago are counted."},
    {"as_of", COLUMN_TIME, "When the counts were last brought up to date; null before that.",
     .nullable = true},
    {"lines", COLUMN_OBJECT, "The lines read, parsed, rejected and skipped.",
     .members = line_columns},
    {"rejects", COLUMN_ARRAY, "The rejected lines by reason, with an example.",
     .members = reject_columns},
    {"hits", COLUMN_INTEGER, "Hits on all days, after overlap is removed."},
    {"days", COLUMN_INTEGER, "Days with a hit."},
    {"paths", COLUMN_INTEGER, "Tracked paths."},
    {"paths_left_out", COLUMN_INTEGER, "Paths that qualify but are past history.max_paths."},
    {"window", COLUMN_OBJECT, "The days over which paths are chosen; null without sessions.",
     .nullable = true, .members = window_columns},
    {"source_count", COLUMN_INTEGER, "All sources, listed or not."},
    {"sources", COLUMN_ARRAY, "Up to " G_STRINGIFY(LISTED_SOURCES) ", those with a problem first.",
     .members = source_columns},
    {"job_running", COLUMN_BOOLEAN, "Whether the daemon is clustering or training now."},
    {"last_run", COLUMN_OBJECT, "The newest row of /v1/runs, or null.", .nullable = true,
     .members = run_columns},
    {"webhook", COLUMN_OBJECT, "How delivery to alert.webhook goes; null without one.",
     .nullable = true, .members = webhook_columns},
    {"warnings", COLUMN_ARRAY, "Sentences about what needs attention.",
     .element = &column_any_text},
    {},
};

typedef struct {
    ReadingStatus *reading;
    HistoryState history;
    int64_t newest_block;
    Run last_run;
    Outbox outbox;
    GArray *days; /* DayTotals */
} Facts;

static void facts_clear(Facts *facts)
{
    g_clear_pointer(&facts->reading, reading_status_free);
    g_clear_pointer(&facts->days, g_array_unref);
    run_clear(&facts->last_run);
    outbox_clear(&facts->outbox);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Facts, facts_clear)

static bool load_facts(const Call *call, Facts *facts, GError **error)
{
    facts->reading = store_reading_status(call->store, LISTED_SOURCES, error);
    facts->days = facts->reading ? store_load_days(call->store, DAY_MIN, DAY_MAX, error) : nullptr;
    return facts->days && store_history_state(call->store, &facts->history, error) &&
           store_newest_block(call->store, &facts->newest_block, error) &&
           store_load_run(call->store, RUN_LATEST, &facts->last_run, error) &&
           store_load_outbox(call->store, &facts->outbox, error);
}

static int64_t sum_hits(const GArray *days)
{
    int64_t hits = 0;
    for (size_t i = 0; i < days->len; i++)
        hits += g_array_index(days, DayTotals, i).hits;
    return hits;
}

static json_t *describe_lines(const ReadingStatus *reading)
{
    Cell row[] = {
        {.integer = reading->read},
        {.integer = reading->parsed},
        {.integer = reading->rejected},
        {.integer = reading->skipped},
    };
    return row_to_json(line_columns, row);
}

static json_t *describe_rejects(const GArray *rejects)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < rejects->len; i++) {
        const RejectCount *reject = &g_array_index(rejects, RejectCount, i);
        Cell row[] = {
            {.text = reject->reason}, {.integer = reject->lines}, {.text = reject->example}};
        json_array_append_new(rows, row_to_json(reject_columns, row));
    }
    return rows;
}

static json_t *describe_sources(const GArray *sources)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < sources->len; i++) {
        const SourceStatus *source = &g_array_index(sources, SourceStatus, i);
        Cell row[] = {
            {.text = source->name},
            {.integer = source->followed},
            {.text = source->format},
            {.integer = source->parsed},
            {.integer = source->rejected},
            {.integer = source->skipped},
            {.integer = source->unread_bytes},
            {.integer = source->read_at, .null = !source->read_at},
            {.integer = source->newest_hit, .null = !source->newest_hit},
            {.text = source->problem},
        };
        json_array_append_new(rows, row_to_json(source_columns, row));
    }
    return rows;
}

static json_t *describe_window(const HistoryState *history)
{
    Cell row[] = {{.integer = history->first_day}, {.integer = history->last_day}};
    return history->has_window ? row_to_json(window_columns, row) : nullptr;
}

static json_t *describe_webhook(const Outbox *outbox)
{
    Cell row[] = {
        {.integer = outbox->pending},
        {.integer = outbox->delivered},
        {.integer = outbox->given_up},
        {.integer = outbox->delivered_at, .null = !outbox->delivered_at},
        {.text = outbox->failure},
    };
    return outbox->open ? row_to_json(webhook_columns, row) : nullptr;
}

static bool show_status(Call *call, GError **error)
{
    g_auto(Facts) facts = {};
    if (!load_facts(call, &facts, error))
        return false;
    g_autoptr(json_t) warnings =
        warnings_gather(call, facts.reading, &facts.history, facts.days, error);
    if (!warnings)
        return false;
    if (facts.outbox.failure)
        json_array_append_new(warnings, json_string(facts.outbox.failure));
    g_autoptr(json_t) webhook = describe_webhook(&facts.outbox);
    g_autoptr(json_t) lines = describe_lines(facts.reading);
    g_autoptr(json_t) rejects = describe_rejects(facts.reading->rejects);
    g_autoptr(json_t) window = describe_window(&facts.history);
    g_autoptr(json_t) sources = describe_sources(facts.reading->sources);
    g_autoptr(json_t) last_run = facts.last_run.id ? runs_to_json(&facts.last_run) : nullptr;
    call_add(call, (Cell[]){
                       {.integer = call_is_caught_up(call, facts.history.rolled_through,
                                                     facts.newest_block)},
                       {.integer = facts.history.rolled_at, .null = !facts.history.rolled_at},
                       {.json = lines},
                       {.json = rejects},
                       {.integer = sum_hits(facts.days)},
                       {.integer = facts.days->len},
                       {.integer = facts.history.path_count},
                       {.integer = facts.history.paths_left_out},
                       {.json = window},
                       {.integer = facts.reading->source_count},
                       {.json = sources},
                       {.integer = call->live.job_running},
                       {.json = last_run},
                       {.json = webhook},
                       {.json = warnings},
                   });
    return true;
}

const Route route_status = {
    .method = "GET",
    .path = "/v1/status",
    .summary = "What has been read and counted, and what needs attention.",
    .columns = status_columns,
    .live = true,
    .handle = show_status,
};

static const Column health_columns[] = {
    {"status", COLUMN_TEXT, "Always \"ok\"."},
    {},
};

/* That a snapshot could be taken for the call is the check. */
static bool show_health(Call *call, [[maybe_unused]] GError **error)
{
    call_add(call, &(Cell){.text = "ok"});
    return true;
}

const Route route_health = {
    .method = "GET",
    .path = "/healthz",
    .summary = "Answers 200 while the database can be read.",
    .columns = health_columns,
    .handle = show_health,
};
