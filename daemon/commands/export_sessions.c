#include "daemon/commands/export.h"
#include "daemon/commands/export_table.h"
#include "daemon/history/session_scan.h"
#include "daemon/math/parallel.h"
#include "store/blocks.h"
#include "store/history.h"

/* For each core, a day is held at a time, or as many as have this many sessions. */
constexpr int SESSIONS_PER_WORKER = 16'000;

typedef struct {
    int64_t start;
    uint32_t position; /* of the first hit in its day's log */
    uint64_t visitor;
    Cell *row;
} Found;

typedef struct {
    const Settings *settings;
    const ExportTable *table;
    BlockSource blocks;
    ExportOutput *output;
    GHashTable *visitors; /* from the keyed hash, which must not get out, to a number */
    size_t written;
} Export;

typedef struct {
    const Export *export;
    GArray *found;
    GStringChunk *texts;
} Worker;

static void collect_session(const Session *session, void *context)
{
    Worker *worker = context;
    const Settings *settings = worker->export->settings;
    int64_t start = session->day_start + session->hits[0].second;
    Question question = {
        .session = session,
        .options = &settings->classify,
        .clock_time = calendar_clock_time(settings->history.calendar, start),
    };
    Found found = {start, session->hits[0].position, session->visitor,
                   export_table_row(worker->export->table, &question, worker->texts)};
    if (found.row)
        g_array_append_val(worker->found, found);
}

static void clear_found(gpointer found)
{
    g_free(((Found *)found)->row);
}

static gint compare_found(gconstpointer a, gconstpointer b)
{
    const Found *left = a, *right = b;
    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    return (left->position > right->position) - (left->position < right->position);
}

static int64_t number_visitor(GHashTable *visitors, uint64_t visitor)
{
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(visitors, &visitor));
    if (number == 0) {
        number = g_hash_table_size(visitors) + 1;
        g_hash_table_insert(visitors, g_memdup2(&visitor, sizeof visitor),
                            GUINT_TO_POINTER(number));
    }
    return number;
}

typedef struct {
    const ExportTable *table;
    const GArray *sessions;
} Listing;

static void append_session(size_t index, ExportOutput *output, const void *context)
{
    const Listing *listing = context;
    const Found *found = &g_array_index(listing->sessions, Found, index);
    export_table_append_row(listing->table, found->row, output);
}

static bool write_sessions(Export *export, GArray *sessions, GError **error)
{
    g_array_sort(sessions, compare_found);
    for (size_t i = 0; i < sessions->len; i++) {
        const Found *found = &g_array_index(sessions, Found, i);
        found->row[EXPORT_VISITOR].integer = number_visitor(export->visitors, found->visitor);
    }
    export->written += sessions->len;
    return export_write_rows(export->output, sessions->len, append_session,
                             &(Listing){export->table, sessions}, error);
}

static bool export_days(Export *export, const GArray *days, GError **error)
{
    size_t count = parallel_workers();
    g_autofree Worker *workers = g_new(Worker, count);
    for (size_t i = 0; i < count; i++)
        workers[i] =
            (Worker){export, g_array_new(false, false, sizeof(Found)), g_string_chunk_new(1 << 16)};
    SessionScan scan = {export->blocks, &export->settings->history, days, nullptr};
    bool scanned = session_scan(&scan, collect_session, workers, sizeof *workers, error);

    g_autoptr(GArray) sessions = g_array_new(false, false, sizeof(Found));
    g_array_set_clear_func(sessions, clear_found);
    for (size_t i = 0; i < count; i++) {
        g_array_append_vals(sessions, workers[i].found->data, workers[i].found->len);
        g_array_unref(workers[i].found);
    }
    bool written = scanned && write_sessions(export, sessions, error);
    for (size_t i = 0; i < count; i++)
        g_string_chunk_free(workers[i].texts);
    return written;
}

static GArray *load_days(Store *store, const HistoryState *state, const Target *target,
                         GError **error)
{
    if (!target)
        return store_load_days(store, DAY_MIN, DAY_MAX, error);
    if (state->has_window && state->window_finished)
        return store_load_days(store, state->first_day, state->last_day, error);
    return g_array_new(false, false, sizeof(DayTotals));
}

static size_t count_next_days(const GArray *days, size_t first)
{
    size_t count = 0, workers = parallel_workers();
    for (size_t sessions = 0; first + count < days->len; count++) {
        const DayTotals *day = &g_array_index(days, DayTotals, first + count);
        sessions += day->sessions + day->bot_sessions;
        if (count >= workers && sessions > SESSIONS_PER_WORKER * workers)
            break;
    }
    return count;
}

bool export_sessions(Store *store, const Settings *settings, const Target *target,
                     ExportOutput *output, GError **error)
{
    HistoryState state;
    if (!store_history_state(store, &state, error))
        return false;
    g_autoptr(GArray) days = load_days(store, &state, target, error);
    if (!days)
        return false;
    g_autoptr(ExportTable) table = export_table_new(target);
    g_autoptr(GHashTable) visitors =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, nullptr);
    Export export = {settings, table,    store_block_source(store, state.rolled_through),
                     output,   visitors, 0};

    export_table_write_header(table, output);
    g_autoptr(GArray) some = g_array_new(false, false, sizeof(DayTotals));
    for (size_t next = 0; next < days->len; next += some->len) {
        g_array_append_vals(g_array_set_size(some, 0), &g_array_index(days, DayTotals, next),
                            count_next_days(days, next));
        if (!export_days(&export, some, error))
            return false;
    }
    if (target && export.written == 0)
        g_message("there are no rows for %s: %s", target->name,
                  days->len ? target->none_labelled : "no day with sessions has finished yet");
    return true;
}
