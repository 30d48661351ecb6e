#include "daemon/history/segments.h"

#include "api/comparison.h"
#include "api/runs.h"
#include "api/scan.h"

/* The first bounds the memory of a request, and the two together its time. */
constexpr int SESSIONS_PER_PASS = 1000000;
constexpr int MAX_PASSES = 16;

static const Column segment_columns[] = {
    {"cluster", COLUMN_PATH_ID, "The cluster that they follow in the period, or null.",
     .nullable = true},
    {"label", COLUMN_TEXT, "Its label, or \"(no cluster)\" or \"(not seen)\"."},
    {"previous_cluster", COLUMN_PATH_ID, "The one that they followed in the period before.",
     .nullable = true},
    {"previous_label", COLUMN_TEXT, "Its label, or \"(no cluster)\" or \"(not seen)\"."},
    {"movement", COLUMN_TEXT, "One of new, stayed, moved, joined, left and gone."},
    {"visitors", COLUMN_INTEGER, "How many they are."},
    {"share", COLUMN_REAL, "Their share of the visitors seen in either period."},
    {"sessions", COLUMN_INTEGER, "All their sessions in the period."},
    {"previous_sessions", COLUMN_INTEGER, "All their sessions in the period before."},
    {"first_day", COLUMN_DAY, "The period's first day."},
    {"last_day", COLUMN_DAY, "Its last day."},
    {},
};

typedef struct {
    int64_t run;
    const GArray *clusters;
    Comparison period;
} Question;

static const char *movement_of(int32_t now, int32_t before)
{
    if (before == NOT_SEEN)
        return "new";
    if (now == NOT_SEEN)
        return "gone";
    if (now == before)
        return "stayed";
    if (before == IN_NO_CLUSTER)
        return "joined";
    return now == IN_NO_CLUSTER ? "left" : "moved";
}

static Cell id_cell(const GArray *clusters, int32_t index)
{
    return index < 0 ? (Cell){.null = true}
                     : (Cell){.integer = (int64_t)g_array_index(clusters, Cluster, index).id};
}

static Cell label_cell(const GArray *clusters, int32_t index)
{
    if (index < 0)
        return (Cell){.text = index == NOT_SEEN ? "(not seen)" : "(no cluster)"};
    return (Cell){.text = g_array_index(clusters, Cluster, index).label};
}

static void add_segments(Call *call, const Question *question, const GArray *segments)
{
    int64_t visitors = 0;
    for (guint i = 0; i < segments->len; i++)
        visitors += g_array_index(segments, Segment, i).visitors;
    for (guint i = 0; i < segments->len; i++) {
        const Segment *segment = &g_array_index(segments, Segment, i);
        int32_t now = segment->clusters[SEGMENT_NOW], before = segment->clusters[SEGMENT_BEFORE];
        call_add(call, (Cell[]){
                           id_cell(question->clusters, now),
                           label_cell(question->clusters, now),
                           id_cell(question->clusters, before),
                           label_cell(question->clusters, before),
                           {.text = movement_of(now, before)},
                           {.integer = segment->visitors},
                           {.real = (double)segment->visitors / (double)visitors},
                           {.integer = segment->sessions[SEGMENT_NOW]},
                           {.integer = segment->sessions[SEGMENT_BEFORE]},
                           {.integer = question->period.first_day},
                           {.integer = question->period.last_day},
                       });
    }
}

static bool count_passes(const GArray *days, uint32_t *passes, GError **error)
{
    int64_t sessions = 0;
    for (guint i = 0; i < days->len; i++)
        sessions += g_array_index(days, DayTotals, i).sessions;
    *passes = (uint32_t)((sessions + SESSIONS_PER_PASS - 1) / SESSIONS_PER_PASS);
    return *passes <= MAX_PASSES ||
           call_refuse(error, HTTP_BAD_REQUEST,
                       "the period and the one before hold more than %d sessions; choose a "
                       "shorter one with 'from' and 'to'",
                       MAX_PASSES * SESSIONS_PER_PASS);
}

static GArray *find_segments(const Call *call, const Question *question, GError **error)
{
    g_autoptr(GArray) days = store_load_observed_days(
        call->store, question->period.previous_first_day, question->period.last_day, error);
    HistoryState state;
    uint32_t passes;
    if (!days || !count_passes(days, &passes, error) ||
        !store_history_state(call->store, &state, error))
        return nullptr;
    g_autoptr(ClusterPaths) paths =
        runs_load_paths(call->store, question->run, question->clusters, error);
    SessionScan scan = {.blocks = scan_blocks(call, state.rolled_through),
                        .options = call->context->history,
                        .days = days};
    return paths ? segments_count(&scan, question->period.first_day, paths, passes, error)
                 : nullptr;
}

static bool list_segments(Call *call, GError **error)
{
    Question question;
    g_auto(Run) run = {};
    if (!runs_choose(call, &question.run, error) ||
        !store_load_run(call->store, question.run, &run, error))
        return false;
    g_autoptr(GArray) clusters = store_load_clusters(call->store, question.run, error);
    if (!clusters || clusters->len == 0)
        return clusters != nullptr;
    question.clusters = clusters;
    question.period = comparison_choose(&call->arguments, run.day);
    g_autoptr(GArray) segments = find_segments(call, &question, error);
    if (segments)
        add_segments(call, &question, segments);
    return segments != nullptr;
}

const Route route_segments = {
    .method = "GET",
    .path = "/v1/segments",
    .summary = "Visitors by the cluster that they follow and the one before, largest group first.",
    .shape = SHAPE_LIST,
    .parameters = {&parameter_from, &parameter_to, &parameter_run},
    .columns = segment_columns,
    .scans = true,
    .handle = list_segments,
};
