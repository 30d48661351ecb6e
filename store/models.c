#include "store/models.h"

#include <stdlib.h>

#include "store/query.h"

/* Enough digits for any count, and few enough to read. */
#define STORED_FORM (JSON_COMPACT | JSON_REAL_PRECISION(15))

bool store_save_models(Store *store, const char *target, const char *basis, const json_t *summary,
                       const json_t *models, GError **error)
{
    g_autofree char *summary_text = json_dumps(summary, STORED_FORM);
    g_autofree char *models_text = json_dumps(models, STORED_FORM);
    Query *query = query_open(store, "INSERT OR REPLACE INTO model_reports VALUES (?, ?, ?, ?)");
    query_bind_text(query, target);
    query_bind_text(query, basis);
    query_bind_text(query, summary_text);
    query_bind_text(query, models_text);
    return query_execute(query, error);
}

bool store_count_model_targets(Store *store, const char *basis, size_t *count, GError **error)
{
    Query *query = query_open(store, "SELECT count(*) FROM model_reports WHERE basis = ?");
    query_bind_text(query, basis);
    *count = query_next(query) ? (size_t)query_int(query, 0) : 0;
    return query_finish(query, error);
}

/* Finishes a query that gives one JSON array, or no row. */
static json_t *read_array(Query *query, GError **error)
{
    json_auto_t *rows = json_loads(query_next(query) ? query_text(query, 0) : "[]", 0, NULL);
    if (!query_finish(query, error))
        return NULL;
    if (!json_is_array(rows)) {
        g_set_error(error, STORE_ERROR, STORE_ERROR_DAMAGED, "a stored model report is damaged");
        return NULL;
    }
    return json_incref(rows);
}

json_t *store_load_model_targets(Store *store, GError **error)
{
    return read_array(query_open(store,
                                 "SELECT json_group_array(json(summary))"
                                 " FROM (SELECT summary FROM model_reports ORDER BY target)"),
                      error);
}

json_t *store_load_models(Store *store, const char *target, GError **error)
{
    Query *query = query_open(store, "SELECT models FROM model_reports WHERE target = ?");
    query_bind_text(query, target);
    return read_array(query, error);
}
