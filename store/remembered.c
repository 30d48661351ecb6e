#include "store/remembered.h"

#include "store/query.h"

GHashTable *store_load_settings(Store *store, GError **error)
{
    g_autoptr(GHashTable) settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    Query *query = query_open(store, "SELECT key, value FROM settings");
    while (query_next(query))
        g_hash_table_insert(settings, g_strdup(query_text(query, 0)),
                            g_strdup(query_text(query, 1)));
    return query_finish(query, error) ? g_steal_pointer(&settings) : nullptr;
}

bool store_save_settings(Store *store, GHashTable *settings, GError **error)
{
    if (!query_execute(query_open(store, "DELETE FROM settings"), error))
        return false;
    Query *query = query_open(store, "INSERT INTO settings VALUES (?, ?)");
    GHashTableIter iterator;
    void *key, *value;
    g_hash_table_iter_init(&iterator, settings);
    while (g_hash_table_iter_next(&iterator, &key, &value)) {
        query_bind_text(query, key);
        query_bind_text(query, value);
        query_run(query);
    }
    return query_finish(query, error);
}
