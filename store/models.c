#include "store/models.h"

#include "store/report_text.h"

bool store_save_models(Store *store, const char *target, const char *basis,
                       const ModelReport *report, GError **error)
{
    g_autofree char *summary = report_text_of(report->summary);
    g_autofree char *models = report_text_of(report->models);
    g_autofree char *digest =
        report->blueprint ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, report->blueprint)
                          : nullptr;
    Query *query =
        query_open(store, "INSERT OR REPLACE INTO model_reports VALUES (?, ?, ?, ?, ?, ?, ?)");
    query_bind_text(query, target);
    query_bind_text(query, basis);
    query_bind_text(query, report->features);
    query_bind_text(query, digest);
    query_bind_text(query, summary);
    query_bind_text(query, models);
    query_bind_blob(query, report->blueprint);
    return query_execute(query, error);
}

bool store_load_blueprint(Store *store, const char *target, const char *features,
                          GBytes **blueprint, GError **error)
{
    Query *query =
        query_open(store, "SELECT blueprint FROM model_reports WHERE target = ? AND features = ?");
    query_bind_text(query, target);
    query_bind_text(query, features);
    *blueprint = query_next(query) ? query_blob(query, 0) : nullptr;
    return query_finish(query, error);
}

bool store_load_blueprint_digest(Store *store, const char *target, const char *features,
                                 char **digest, GError **error)
{
    Query *query =
        query_open(store, "SELECT digest FROM model_reports WHERE target = ? AND features = ?");
    query_bind_text(query, target);
    query_bind_text(query, features);
    *digest = query_next(query) ? g_strdup(query_text(query, 0)) : nullptr;
    return query_finish(query, error);
}

bool store_count_model_targets(Store *store, const char *basis, size_t *count, GError **error)
{
    Query *query = query_open(store, "SELECT count(*) FROM model_reports WHERE basis = ?");
    query_bind_text(query, basis);
    *count = query_next(query) ? (size_t)query_int(query, 0) : 0;
    return query_finish(query, error);
}

json_t *store_load_model_targets(Store *store, GError **error)
{
    return report_text_read(query_open(store,
                                       "SELECT json_group_array(json(summary))"
                                       " FROM (SELECT summary FROM model_reports ORDER BY target)"),
                            error);
}

json_t *store_load_models(Store *store, const char *target, GError **error)
{
    Query *query = query_open(store, "SELECT models FROM model_reports WHERE target = ?");
    query_bind_text(query, target);
    return report_text_read(query, error);
}
