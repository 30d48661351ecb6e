#include <time.h>

#include "daemon/commands/export.h"
#include "store/history.h"

/* Keeps memory the same however long the history is. */
constexpr int DAYS_PER_LOAD = 32;

static const Column history_columns[] = {
    {"day", COLUMN_DAY, "A day with sessions, today at the latest."},
    {"path_id", COLUMN_PATH_ID, "The path's id in /v1/paths."},
    {"path", COLUMN_PATH, "Its pages, joined by \" > \"."},
    {"sessions", COLUMN_INTEGER, "The day's sessions that support it."},
    {"support", COLUMN_REAL, "Their share of all the day's sessions."},
    {},
};

static bool write_history(ExportOutput *output, const History *history, GError **error)
{
    const PathSet *set = history->paths;
    g_autoptr(GPtrArray) pages = g_ptr_array_new_with_free_func(g_free);
    for (size_t path = 0; path < set->count; path++)
        g_ptr_array_add(pages, path_set_pages(set, path));

    for (size_t day = 0; day < history->day_count; day++) {
        for (size_t path = 0; path < set->count; path++) {
            uint32_t sessions = history->counts[path * history->day_count + day];
            Cell row[] = {
                {.integer = history->days[day]},
                {.integer = (int64_t)set->paths[path].id},
                {.text = pages->pdata[path]},
                {.integer = sessions},
                {.real = (double)sessions / history->group_sizes[day]},
            };
            if (!export_write_row(output, history_columns, row, error))
                return false;
        }
    }
    return true;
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
