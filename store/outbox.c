#include "store/outbox.h"

#include "store/day.h"
#include "store/query.h"

constexpr int64_t KEY_LIFETIME = 7L * SECONDS_PER_DAY;

void outbox_clear(Outbox *outbox)
{
    g_free(outbox->failure);
    g_free(outbox->next_body);
    *outbox = (Outbox){};
}

bool store_load_outbox(Store *store, Outbox *outbox, GError **error)
{
    Query *query =
        query_open(store, "SELECT (SELECT count(body) FROM outbox), delivered, given_up,"
                          " delivered_at, failure, outbox.id, added_at, body FROM webhook"
                          " LEFT JOIN outbox ON body IS NOT NULL ORDER BY outbox.id LIMIT 1");
    *outbox = (Outbox){};
    if (query_next(query))
        *outbox = (Outbox){
            .open = true,
            .pending = query_int(query, 0),
            .delivered = query_int(query, 1),
            .given_up = query_int(query, 2),
            .delivered_at = query_int(query, 3),
            .failure = g_strdup(query_text(query, 4)),
            .next_id = query_int(query, 5),
            .next_added_at = query_int(query, 6),
            .next_body = g_strdup(query_text(query, 7)),
        };
    return query_finish(query, error);
}

bool store_open_outbox(Store *store, GError **error)
{
    return query_execute(query_open(store, "INSERT INTO webhook (id) VALUES (1)"
                                           " ON CONFLICT DO UPDATE SET failure = NULL"),
                         error);
}

bool store_close_outbox(Store *store, GError **error)
{
    return query_execute(query_open(store, "DELETE FROM outbox"), error) &&
           query_execute(query_open(store, "DELETE FROM webhook"), error);
}

bool store_outbox_knows(Store *store, const char *key, bool *known, GError **error)
{
    Query *query = query_open(store, "SELECT 1 FROM outbox WHERE key = ?");
    query_bind_text(query, key);
    *known = query_next(query);
    return query_finish(query, error);
}

bool store_add_to_outbox(Store *store, const char *key, const char *body, int64_t now,
                         GError **error)
{
    Query *query = query_open(store, "DELETE FROM outbox WHERE body IS NULL AND added_at < ?");
    query_bind_int(query, now - KEY_LIFETIME);
    if (!query_execute(query, error))
        return false;
    query =
        query_open(store, "INSERT OR IGNORE INTO outbox (key, added_at, body) VALUES (?, ?, ?)");
    query_bind_text(query, key);
    query_bind_int(query, now);
    query_bind_text(query, body);
    return query_execute(query, error);
}

static bool end_waiting(Store *store, int64_t message, GError **error)
{
    Query *query = query_open(store, "UPDATE outbox SET body = NULL WHERE id = ?");
    query_bind_int(query, message);
    return query_execute(query, error);
}

bool store_save_attempt(Store *store, const Attempt *attempt, GError **error)
{
    if (attempt->result != ATTEMPT_FAILED && !end_waiting(store, attempt->message, error))
        return false;
    Query *query =
        query_open(store, "UPDATE webhook SET delivered = delivered + ?1, given_up = given_up + ?2,"
                          " delivered_at = iif(?1, ?3, delivered_at), failure = ?4");
    query_bind_int(query, attempt->result == ATTEMPT_DELIVERED);
    query_bind_int(query, attempt->result == ATTEMPT_GIVEN_UP);
    query_bind_int(query, attempt->time);
    query_bind_text(query, attempt->failure);
    return query_execute(query, error);
}
