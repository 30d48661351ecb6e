#include "store/events.h"

#include "store/query.h"

const char *const event_kind_names[] = {
    "born", "died", "split", "merged", "grew", "shrank", "surged", "dropped", nullptr,
};

static void event_clear(void *item)
{
    Event *event = item;
    g_free(event->title);
    g_free(event->text);
}

GArray *events_new()
{
    GArray *events = g_array_new(false, false, sizeof(Event));
    g_array_set_clear_func(events, event_clear);
    return events;
}

GArray *store_load_events(Store *store, int64_t run, Day first, Day last, GError **error)
{
    GArray *events = events_new();
    Query *query =
        query_open(store, "SELECT run, day, replay, kind, cluster, related, title, text, score,"
                          " (SELECT bot_share FROM runs AS seen CROSS JOIN clusters"
                          " ON clusters.run = seen.id AND clusters.id = events.cluster"
                          " WHERE seen.settings = runs.settings AND seen.day <= runs.day"
                          " ORDER BY seen.day DESC LIMIT 1)"
                          " FROM runs JOIN events ON run = runs.id"
                          " WHERE settings = (SELECT settings FROM runs WHERE id = ?)"
                          " AND day BETWEEN ? AND ? ORDER BY day, score DESC, kind, title");
    query_bind_int(query, run);
    query_bind_int(query, first);
    query_bind_int(query, last);
    while (query_next(query)) {
        Event event = {
            .run = query_int(query, 0),
            .day = (Day)query_int(query, 1),
            .replay = query_int(query, 2),
            .automated = bot_share_is_automated(query_real(query, 9)),
            .kind = (EventKind)query_int(query, 3),
            .cluster = (ClusterId)query_int(query, 4),
            .related = (ClusterId)query_int(query, 5),
            .title = g_strdup(query_text(query, 6)),
            .text = g_strdup(query_text(query, 7)),
            .score = query_real(query, 8),
        };
        g_array_append_val(events, event);
    }
    return query_finish_array(query, events, error);
}

bool store_save_events(Store *store, int64_t run, const GArray *events, GError **error)
{
    Query *query = query_open(store, "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)");
    for (guint i = 0; i < events->len; i++) {
        const Event *event = &g_array_index(events, Event, i);
        query_bind_int(query, run);
        query_bind_int(query, event->kind);
        query_bind_int(query, (int64_t)event->cluster);
        query_bind_int(query, (int64_t)event->related);
        query_bind_text(query, event->title);
        query_bind_text(query, event->text);
        query_bind_real(query, event->score);
        query_run(query);
    }
    return query_finish(query, error);
}
