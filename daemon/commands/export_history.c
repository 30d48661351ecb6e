#include <time.h>

#include "daemon/commands/export.h"
#include "store/history.h"

/* Keeps memory the same however long the history is. */
constexpr int DAYS_PER_LOAD = 32;

/* A day or a path stands in many rows, so each is made a text once. */
static const Column history_columns[] = {
    {"day", COLUMN_TEXT, "A day with sessions, today at the latest."},
    {"path_id", COLUMN_TEXT, "The path's id in /v1/paths."},
    {"path", COLUMN_TEXT, "Its pages, joined by \" > \"."},
    {"sessions", COLUMN_INTEGER, "The day's sessions that support it."},
    {"support", COLUMN_REAL, "Their share of all the day's sessions."},
    {},
};

typedef struct {
    const History *history;
    GPtrArray *days, *ids, *paths; /* texts */
} Listing;

static void add_text(GPtrArray *texts, ColumnType type, Cell cell)
{
    GString *text = g_string_new(nullptr);
    cell_append(text, type, &cell);
    g_ptr_array_add(texts, g_string_free(text, false));
}

static void append_support(size_t index, ExportOutput *output, const void *context)
{
    const Listing *listing = context;
    const History *history = listing->history;
    size_t day = index / history->paths->count, path = index % history->paths->count;
    uint32_t sessions = history->counts[path * history->day_count + day];
    Cell row[] = {
        {.text = listing->days->pdata[day]},
        {.text = listing->ids->pdata[path]},
        {.text = listing->paths->pdata[path]},
        {.integer = sessions},
        {.real = (double)sessions / history->group_sizes[day]},
    };
    export_append_row(output, history_columns, row);
}

static bool write_history(ExportOutput *output, const History *history, GError **error)
{
    const PathSet *set = history->paths;
    g_autoptr(GPtrArray) days = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (size_t day = 0; day < history->day_count; day++)
        add_text(days, COLUMN_DAY, (Cell){.integer = history->days[day]});
    for (size_t path = 0; path < set->count; path++) {
        g_autofree char *pages = path_set_pages(set, path);
        add_text(ids, COLUMN_PATH_ID, (Cell){.integer = (int64_t)set->paths[path].id});
        add_text(paths, COLUMN_PATH, (Cell){.text = pages});
    }
    return export_write_rows(output, history->day_count * set->count, append_support,
                             &(Listing){history, days, ids, paths}, error);
}

bool export_history(Store *store, const Settings *settings, ExportOutput *output, GError **error)
{
    Day today = calendar_day_of(settings->history.calendar, time(nullptr));
    g_autoptr(GArray) days = store_load_observed_days(store, DAY_MIN, today, error);
    if (!days)
        return false;
    export_write_header(output, history_columns);
    for (size_t i = 0; i < days->len; i += DAYS_PER_LOAD) {
        Day first = g_array_index(days, DayTotals, i).day;
        Day last = g_array_index(days, DayTotals, MIN(i + DAYS_PER_LOAD, days->len) - 1).day;
        g_autoptr(History) history = store_load_history(store, first, last, error);
        if (!history || !write_history(output, history, error))
            return false;
    }
    return true;
}
