#include "store/suspects.h"

#include "store/report_text.h"

static void screened_day_clear(void *item)
{
    g_bytes_unref(((ScreenedDay *)item)->automated);
}

GArray *screened_days_new()
{
    GArray *days = g_array_new(false, false, sizeof(ScreenedDay));
    g_array_set_clear_func(days, screened_day_clear);
    return days;
}

static int oldest_first(const void *first, const void *second)
{
    return ((const ScreenedDay *)first)->day - ((const ScreenedDay *)second)->day;
}

const ScreenedDay *screened_days_find(const GArray *days, Day day)
{
    guint index;
    if (!g_array_binary_search((GArray *)days, &(ScreenedDay){.day = day}, oldest_first, &index))
        return nullptr;
    return &g_array_index(days, ScreenedDay, index);
}

void screened_days_sort(GArray *days)
{
    g_array_sort(days, oldest_first);
}

static bool save_days(Store *store, const GArray *days, GError **error)
{
    if (!query_execute(query_open(store, "DELETE FROM screened_days"), error))
        return false;
    Query *query = query_open(store, "INSERT INTO screened_days VALUES (?, ?)");
    for (guint i = 0; i < days->len; i++) {
        query_bind_int(query, g_array_index(days, ScreenedDay, i).day);
        query_bind_blob(query, g_array_index(days, ScreenedDay, i).automated);
        query_run(query);
    }
    return query_finish(query, error);
}

bool store_save_screening(Store *store, const char *basis, const json_t *suspects,
                          const GArray *days, GError **error)
{
    g_autofree char *text = report_text_of(suspects);
    Query *query = query_open(
        store, "INSERT OR REPLACE INTO screening (rowid, basis, suspects) VALUES (1, ?, ?)");
    query_bind_text(query, basis);
    query_bind_text(query, text);
    return query_execute(query, error) && save_days(store, days, error);
}

bool store_has_screening(Store *store, const char *basis, bool *has, GError **error)
{
    Query *query = query_open(store, "SELECT 1 FROM screening WHERE basis = ?");
    query_bind_text(query, basis);
    *has = query_next(query);
    return query_finish(query, error);
}

GArray *store_load_screened_days(Store *store, GError **error)
{
    GArray *days = screened_days_new();
    Query *query = query_open(store, "SELECT day, automated FROM screened_days ORDER BY day");
    while (query_next(query)) {
        ScreenedDay day = {(Day)query_int(query, 0), query_blob(query, 1)};
        g_array_append_val(days, day);
    }
    return query_finish_array(query, days, error);
}

json_t *store_load_suspects(Store *store, GError **error)
{
    return report_text_read(query_open(store, "SELECT suspects FROM screening"), error);
}
