#include "store/history.h"

#include "store/counts.h"
#include "store/query.h"

bool store_history_state(Store *store, HistoryState *state, GError **error)
{
    Query *query = query_open(store, "SELECT rolled_through, rolled_at, version, has_window, "
                                     "  window_finished, first_day, last_day, path_count, "
                                     "  paths_left_out FROM history_state");
    query_next(query);
    *state = (HistoryState){.rolled_through = query_int(query, 0),
                            .rolled_at = query_int(query, 1),
                            .version = query_int(query, 2),
                            .has_window = query_int(query, 3),
                            .window_finished = query_int(query, 4),
                            .first_day = (Day)query_int(query, 5),
                            .last_day = (Day)query_int(query, 6),
                            .path_count = query_int(query, 7),
                            .paths_left_out = query_int(query, 8)};
    return query_finish(query, error);
}

bool store_save_history_state(Store *store, const HistoryState *state, GError **error)
{
    Query *query = query_open(store, "UPDATE history_state SET rolled_through = ?, rolled_at = ?, "
                                     "  version = ?, has_window = ?, window_finished = ?, "
                                     "  first_day = ?, last_day = ?, path_count = ?, "
                                     "  paths_left_out = ?");
    const int64_t values[] = {state->rolled_through, state->rolled_at,       state->version,
                              state->has_window,     state->window_finished, state->first_day,
                              state->last_day,       state->path_count,      state->paths_left_out};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        query_bind_int(query, values[i]);
    return query_execute(query, error) &&
           query_execute(query_open(store, "DELETE FROM stale_ranges"), error);
}

static GArray *load_days(Store *store, Day first, Day last, int64_t fewest_sessions, GError **error)
{
    Query *query = query_open(store, "SELECT day, hits, page_views, sessions, bot_sessions, "
                                     "  errors_4xx, errors_5xx FROM days "
                                     "WHERE day BETWEEN ? AND ? AND sessions >= ? ORDER BY day");
    query_bind_int(query, first);
    query_bind_int(query, last);
    query_bind_int(query, fewest_sessions);
    GArray *days = g_array_new(false, false, sizeof(DayTotals));
    while (query_next(query)) {
        DayTotals totals = {.day = (Day)query_int(query, 0),
                            .hits = query_int(query, 1),
                            .page_views = query_int(query, 2),
                            .sessions = query_int(query, 3),
                            .bot_sessions = query_int(query, 4),
                            .errors_4xx = query_int(query, 5),
                            .errors_5xx = query_int(query, 6)};
        g_array_append_val(days, totals);
    }
    return query_finish_array(query, days, error);
}

GArray *store_load_days(Store *store, Day first, Day last, GError **error)
{
    return load_days(store, first, last, 0, error);
}

GArray *store_load_observed_days(Store *store, Day first, Day last, GError **error)
{
    return load_days(store, first, last, 1, error);
}

static bool save_day_blob(Store *store, const char *sql, Day day, GBytes *data, GError **error)
{
    Query *query = query_open(store, sql);
    query_bind_int(query, day);
    query_bind_blob(query, data);
    return query_execute(query, error);
}

/* `data` is nullptr when the day has none, which its decoder reports as damage. */
static bool load_day_blob(Store *store, const char *sql, Day day, GBytes **data, GError **error)
{
    Query *query = query_open(store, sql);
    query_bind_int(query, day);
    *data = query_next(query) ? query_blob(query, 0) : nullptr;
    return query_finish(query, error);
}

bool store_delete_days(Store *store, Day first, Day last, GError **error)
{
    Query *query = query_open(store, "DELETE FROM days WHERE day BETWEEN ? AND ?");
    query_bind_int(query, first);
    query_bind_int(query, last);
    return query_execute(query, error);
}

bool store_add_day(Store *store, const DayTotals *totals, GBytes *sequences, GError **error)
{
    Query *query = query_open(store, "INSERT INTO days (day, hits, page_views, sessions, "
                                     "  bot_sessions, errors_4xx, errors_5xx) "
                                     "VALUES (?, ?, ?, ?, ?, ?, ?)");
    const int64_t values[] = {totals->day,       totals->hits,         totals->page_views,
                              totals->sessions,  totals->bot_sessions, totals->errors_4xx,
                              totals->errors_5xx};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        query_bind_int(query, values[i]);
    return query_execute(query, error) &&
           (!sequences || save_day_blob(store, "INSERT INTO day_sequences VALUES (?, ?)",
                                        totals->day, sequences, error));
}

Sequences *store_load_sequences(Store *store, Day day, GError **error)
{
    g_autoptr(GBytes) data = nullptr;
    if (!load_day_blob(store, "SELECT data FROM day_sequences WHERE day = ?", day, &data, error))
        return nullptr;
    return sequences_decode(data, error);
}

bool store_save_paths(Store *store, const PathSet *paths, GError **error)
{
    if (!query_execute(query_open(store, "DELETE FROM paths"), error))
        return false;
    Query *query =
        query_open(store, "INSERT INTO paths VALUES (?, ?, nullif(?, -1), ?, ?, ?, ?, ?)");
    for (size_t slot = 0; slot < paths->count; slot++) {
        const Path *path = &paths->paths[slot];
        g_autofree char *pages = path_set_pages(paths, slot);
        query_bind_int(query, (int64_t)slot);
        query_bind_int(query, (int64_t)path->id);
        query_bind_int(query, path->parent);
        query_bind_int(query, path->depth);
        query_bind_text(query, pages);
        query_bind_int(query, path->starts);
        query_bind_int(query, path->sessions);
        query_bind_real(query, path->degree_of_dynamic);
        query_run(query);
    }
    return query_finish(query, error);
}

PathSet *store_load_paths(Store *store, GError **error)
{
    HistoryState state;
    if (!store_history_state(store, &state, error))
        return nullptr;
    g_autoptr(PathSet) set = path_set_new((size_t)state.path_count);
    set->left_out = state.paths_left_out;
    set->first_day = state.first_day;
    set->last_day = state.last_day;
    Query *query = query_open(store, "SELECT id, coalesce(parent_slot, -1), depth, pages, starts, "
                                     "  sessions, degree_of_dynamic FROM paths ORDER BY slot");
    size_t slot = 0;
    for (; slot < set->count && query_next(query); slot++) {
        const char *pages = query_text(query, 3);
        const char *space = strrchr(pages, ' ');
        set->paths[slot] =
            (Path){.id = (PathId)query_int(query, 0),
                   .parent = (int32_t)query_int(query, 1),
                   .depth = (uint32_t)query_int(query, 2),
                   .page = g_string_chunk_insert(set->text, space ? space + 1 : pages),
                   .starts = query_int(query, 4),
                   .sessions = query_int(query, 5),
                   .degree_of_dynamic = query_real(query, 6)};
    }
    set->count = slot;
    return query_finish(query, error) ? g_steal_pointer(&set) : nullptr;
}

bool store_load_busiest_page(Store *store, char **page, GError **error)
{
    Query *query = query_open(store, "SELECT pages FROM paths WHERE slot = 0");
    *page = query_next(query) ? g_strdup(query_text(query, 0)) : nullptr;
    return query_finish(query, error);
}

bool store_save_counts(Store *store, Day day, GBytes *counts, GError **error)
{
    return save_day_blob(store, "REPLACE INTO day_counts VALUES (?, ?)", day, counts, error);
}

static bool load_counts(Store *store, Day day, GBytes **data, GError **error)
{
    return load_day_blob(store, "SELECT data FROM day_counts WHERE day = ?", day, data, error);
}

GArray *store_load_path_histories(Store *store, const size_t *slots, size_t count, Day first,
                                  Day last, GError **error)
{
    g_autoptr(GArray) days = store_load_observed_days(store, first, last, error);
    if (!days)
        return nullptr;
    g_autofree uint32_t *counts = g_new(uint32_t, count);
    g_autoptr(GArray) supports = g_array_new(false, false, sizeof(DaySupport));
    for (guint day = 0; day < days->len && count > 0; day++) {
        const DayTotals *totals = &g_array_index(days, DayTotals, day);
        g_autoptr(GBytes) data = nullptr;
        if (!load_counts(store, totals->day, &data, error) ||
            !counts_pick(data, slots, count, counts, error))
            return nullptr;
        for (size_t i = 0; i < count; i++) {
            DaySupport support = {totals->day, counts[i], (uint32_t)totals->sessions};
            g_array_append_val(supports, support);
        }
    }
    return g_steal_pointer(&supports);
}

History *store_load_history(Store *store, Day first, Day last, GError **error)
{
    g_autoptr(GArray) days = store_load_observed_days(store, first, last, error);
    PathSet *paths = days ? store_load_paths(store, error) : nullptr;
    if (!paths)
        return nullptr;
    g_autoptr(History) history = history_new(paths, (DayTotals *)days->data, days->len);
    g_autofree uint32_t *counts = g_new(uint32_t, paths->count);
    for (size_t i = 0; i < history->day_count; i++) {
        if (!store_load_day_counts(store, history->days[i], paths->count, counts, error))
            return nullptr;
        history_set_day(history, i, counts);
    }
    return g_steal_pointer(&history);
}

bool store_load_day_counts(Store *store, Day day, size_t path_count, uint32_t *counts,
                           GError **error)
{
    g_autoptr(GBytes) data = nullptr;
    return load_counts(store, day, &data, error) && counts_decode(data, path_count, counts, error);
}
