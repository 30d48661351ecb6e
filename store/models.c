#include "store/models.h"

#include <stdlib.h>

#include "store/query.h"

/* Enough digits for any count, and few enough to read. */
#define STORED_FORM (JSON_COMPACT | JSON_REAL_PRECISION(15))

bool store_save_models(Store *store, const char *target, const char *basis,
                       const ModelReport *report, GError **error)
{
    g_autofree char *summary = json_dumps(report->summary, STORED_FORM);
    g_autofree char *models = json_dumps(report->models, STORED_FORM);
    g_autofree char *digest =
        report->recipe ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, report->recipe) : NULL;
    Query *query =
        query_open(store, "INSERT OR REPLACE INTO model_reports VALUES (?, ?, ?, ?, ?, ?, ?)");
    query_bind_text(query, target);
    query_bind_text(query, basis);
    query_bind_text(query, report->features);
    query_bind_text(query, digest);
    query_bind_text(query, summary);
    query_bind_text(query, models);
    query_bind_blob(query, report->recipe);
    return query_execute(query, error);
}

bool store_load_recipe(Store *store, const char *target, const char *features, GBytes **recipe,
                       GError **error)
{
    Query *query =
        query_open(store, "SELECT recipe FROM model_reports WHERE target = ? AND features = ?");
    query_bind_text(query, target);
    query_bind_text(query, features);
    *recipe = query_next(query) ? query_blob(query, 0) : NULL;
    return query_finish(query, error);
}

bool store_load_recipe_digest(Store *store, const char *target, const char *features, char **digest,
                              GError **error)
{
    Query *query =
        query_open(store, "SELECT digest FROM model_reports WHERE target = ? AND features = ?");
    query_bind_text(query, target);
    query_bind_text(query, features);
    *digest = query_next(query) ? g_strdup(query_text(query, 0)) : NULL;
    return query_finish(query, error);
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
