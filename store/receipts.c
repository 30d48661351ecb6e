#include "store/receipts.h"

#include "store/query.h"
#include "store/sources.h"

Sender *store_load_sender(Store *store, const char *name, GError **error)
{
    g_autoptr(Sender) sender = g_new0(Sender, 1);
    if (!store_find_source(store, name, &sender->source, error))
        return nullptr;
    Query *query = query_open(store, "SELECT stream, bodies, header FROM senders WHERE source = ?");
    query_bind_int(query, sender->source);
    if (query_next(query)) {
        sender->stream = query_int(query, 0);
        sender->bodies = query_int(query, 1);
        sender->header = g_strdup(query_text(query, 2));
    }
    return query_finish(query, error) ? g_steal_pointer(&sender) : nullptr;
}

void sender_free(Sender *sender)
{
    if (sender)
        g_free(sender->header);
    g_free(sender);
}

GArray *store_load_receipts(Store *store, const Sender *sender, uint64_t head_hash, GError **error)
{
    Query *query =
        query_open(store, "SELECT length, text_hash, settings_hash, parsed, rejected, skipped"
                          " FROM receipts INDEXED BY receipts_by_head"
                          " WHERE source = ? AND head_hash = ? ORDER BY length, number");
    query_bind_int(query, sender->source);
    query_bind_int(query, (int64_t)head_hash);
    GArray *receipts = g_array_new(false, false, sizeof(Receipt));
    while (query_next(query)) {
        Receipt receipt = {
            .head_hash = head_hash,
            .length = (size_t)query_int(query, 0),
            .text_hash = (uint64_t)query_int(query, 1),
            .settings_hash = (uint64_t)query_int(query, 2),
            .lines = {query_int(query, 3), query_int(query, 4), query_int(query, 5)},
        };
        g_array_append_val(receipts, receipt);
    }
    return query_finish_array(query, receipts, error);
}

static bool save_sender(Store *store, const Sender *sender, GError **error)
{
    Query *query = query_open(store, "REPLACE INTO senders VALUES (?, ?, ?, ?)");
    query_bind_int(query, sender->source);
    query_bind_int(query, sender->stream);
    query_bind_int(query, sender->bodies);
    query_bind_text(query, sender->header);
    return query_execute(query, error);
}

static bool drop_old_receipts(Store *store, const Sender *sender, GError **error)
{
    Query *query = query_open(store, "DELETE FROM receipts WHERE source = ? AND number <= ?");
    query_bind_int(query, sender->source);
    query_bind_int(query, sender->bodies - RECEIPTS_KEPT);
    return query_execute(query, error);
}

bool store_add_receipt(Store *store, Sender *sender, const Receipt *receipt, GError **error)
{
    Query *query = query_open(store, "INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)");
    query_bind_int(query, sender->source);
    query_bind_int(query, ++sender->bodies);
    query_bind_int(query, (int64_t)receipt->head_hash);
    query_bind_int(query, (int64_t)receipt->length);
    query_bind_int(query, (int64_t)receipt->text_hash);
    query_bind_int(query, (int64_t)receipt->settings_hash);
    query_bind_int(query, receipt->lines.parsed);
    query_bind_int(query, receipt->lines.rejected);
    query_bind_int(query, receipt->lines.skipped);
    return query_execute(query, error) && save_sender(store, sender, error) &&
           drop_old_receipts(store, sender, error);
}
