#include "store/alerts.h"

#include "store/query.h"

#define SELECT_ALERTS                                                                              \
    "SELECT NOT EXISTS (SELECT 1 FROM alerts AS later WHERE later.scope = alerts.scope"            \
    " AND later.watch = alerts.watch AND later.time > alerts.time),"                               \
    " time, replay, kind, scope, watch, title, text, score FROM alerts "

const char *const alert_kind_names[] = {"dropped", "errors", "recovered", "source_silent", nullptr};

static void alert_clear(void *item)
{
    Alert *alert = item;
    g_free(alert->watch);
    g_free(alert->title);
    g_free(alert->text);
}

GArray *alerts_new()
{
    GArray *alerts = g_array_new(false, false, sizeof(Alert));
    g_array_set_clear_func(alerts, alert_clear);
    return alerts;
}

static GArray *read_alerts(Query *query, GError **error)
{
    GArray *alerts = alerts_new();
    while (query_next(query)) {
        Alert alert = {
            .open = query_int(query, 0) && query_int(query, 3) != ALERT_RECOVERED,
            .time = query_int(query, 1),
            .replay = query_int(query, 2),
            .kind = (AlertKind)query_int(query, 3),
            .scope = (WatchScope)query_int(query, 4),
            .watch = g_strdup(query_text(query, 5)),
            .title = g_strdup(query_text(query, 6)),
            .text = g_strdup(query_text(query, 7)),
            .score = query_real(query, 8),
        };
        g_array_append_val(alerts, alert);
    }
    return query_finish_array(query, alerts, error);
}

GArray *store_load_alerts(Store *store, TimeRange range, GError **error)
{
    Query *query =
        query_open(store, SELECT_ALERTS "WHERE time BETWEEN ? AND ? ORDER BY time, scope, watch");
    query_bind_int(query, range.first);
    query_bind_int(query, range.last);
    return read_alerts(query, error);
}

GArray *store_load_last_alerts(Store *store, int64_t time, GError **error)
{
    Query *query = query_open(store, SELECT_ALERTS
                              "WHERE (scope, watch, time) IN (SELECT scope, watch, max(time)"
                              " FROM alerts WHERE time <= ? GROUP BY scope, watch)");
    query_bind_int(query, time);
    return read_alerts(query, error);
}

bool store_load_watched(Store *store, TimeRange *watched, GError **error)
{
    Query *query = query_open(store, "SELECT first_time, last_time FROM watched");
    *watched = (TimeRange){};
    if (query_next(query))
        *watched = (TimeRange){query_int(query, 0), query_int(query, 1)};
    return query_finish(query, error);
}

static void live_stream_clear(void *stream)
{
    g_free(((LiveStream *)stream)->source);
}

GArray *store_load_live_streams(Store *store, GError **error)
{
    GArray *streams = g_array_new(false, false, sizeof(LiveStream));
    g_array_set_clear_func(streams, live_stream_clear);
    Query *query = query_open(store, "SELECT streams.id, name, NOT followed FROM sources"
                                     " JOIN streams ON streams.source = sources.id"
                                     " WHERE followed OR sources.id IN (SELECT source FROM senders)"
                                     " ORDER BY name");
    while (query_next(query)) {
        LiveStream stream = {query_int(query, 0), g_strdup(query_text(query, 1)),
                             query_int(query, 2)};
        g_array_append_val(streams, stream);
    }
    return query_finish_array(query, streams, error);
}

bool store_add_alert(Store *store, const Alert *alert, GError **error)
{
    Query *query = query_open(store, "INSERT INTO alerts VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
    query_bind_int(query, alert->time);
    query_bind_int(query, alert->replay);
    query_bind_int(query, alert->kind);
    query_bind_int(query, alert->scope);
    query_bind_text(query, alert->watch);
    query_bind_text(query, alert->title);
    query_bind_text(query, alert->text);
    query_bind_real(query, alert->score);
    return query_execute(query, error);
}

bool store_save_watched(Store *store, TimeRange watched, GError **error)
{
    Query *query = query_open(store, "UPDATE watched SET first_time = ?, last_time = ?");
    query_bind_int(query, watched.first);
    query_bind_int(query, watched.last);
    return query_execute(query, error);
}

bool store_delete_replayed_alerts(Store *store, int64_t time, GError **error)
{
    Query *query = query_open(store, "DELETE FROM alerts WHERE replay AND time >= ? AND NOT EXISTS"
                                     " (SELECT 1 FROM watched"
                                     " WHERE time BETWEEN first_time AND last_time)");
    query_bind_int(query, time);
    return query_execute(query, error);
}
