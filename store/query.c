#include "store/query.h"

#include <math.h>

#include "store/connection.h"

struct Query {
    Store *store;
    sqlite3_stmt *statement; /* nullptr when it did not compile */
    int bound;
    bool has_row;
    GError *error;
};

static void check(Query *query, int result)
{
    if (result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE && !query->error)
        connection_fail(query->store, &query->error);
}

Query *query_open(Store *store, const char *sql)
{
    pthread_mutex_lock(&store->turn);
    Query *query = g_new0(Query, 1);
    query->store = store;
    if (!g_hash_table_steal_extended(store->statements, sql, nullptr, (void **)&query->statement))
        check(query, sqlite3_prepare_v2(store->database, sql, -1, &query->statement, nullptr));
    return query;
}

void query_bind_int(Query *query, int64_t value)
{
    check(query, sqlite3_bind_int64(query->statement, ++query->bound, value));
}

void query_bind_real(Query *query, double value)
{
    check(query, sqlite3_bind_double(query->statement, ++query->bound, value));
}

void query_bind_text(Query *query, const char *value)
{
    check(query, sqlite3_bind_text(query->statement, ++query->bound, value, -1, SQLITE_STATIC));
}

void query_bind_blob(Query *query, GBytes *value)
{
    size_t size = 0;
    const void *data = value ? g_bytes_get_data(value, &size) : nullptr;
    if (value && !data)
        data = ""; /* an empty BLOB is not nullptr */
    check(query, sqlite3_bind_blob64(query->statement, ++query->bound, data, size, SQLITE_STATIC));
}

bool query_next(Query *query)
{
    int result = query->error ? SQLITE_DONE : sqlite3_step(query->statement);
    check(query, result);
    query->has_row = result == SQLITE_ROW;
    return query->has_row;
}

void query_rewind(Query *query)
{
    check(query, sqlite3_reset(query->statement));
    query->bound = 0;
    query->has_row = false;
}

void query_run(Query *query)
{
    query_next(query);
    query_rewind(query);
}

bool query_is_null(Query *query, int column)
{
    return !query->has_row || sqlite3_column_type(query->statement, column) == SQLITE_NULL;
}

int64_t query_int(Query *query, int column)
{
    return query->has_row ? sqlite3_column_int64(query->statement, column) : 0;
}

double query_real(Query *query, int column)
{
    return query_is_null(query, column) ? NAN : sqlite3_column_double(query->statement, column);
}

const char *query_text(Query *query, int column)
{
    return query->has_row ? (const char *)sqlite3_column_text(query->statement, column) : nullptr;
}

GBytes *query_blob(Query *query, int column)
{
    if (query_is_null(query, column))
        return nullptr;
    const void *data = sqlite3_column_blob(query->statement, column);
    return g_bytes_new(data, (size_t)sqlite3_column_bytes(query->statement, column));
}

int64_t query_inserted_id(Query *query)
{
    return sqlite3_last_insert_rowid(query->store->database);
}

bool query_finish(Query *query, GError **error)
{
    Store *store = query->store;
    if (query->statement) {
        query_rewind(query);
        sqlite3_clear_bindings(query->statement);
        /* The key is the statement's own copy of its text. */
        g_hash_table_replace(store->statements, (char *)sqlite3_sql(query->statement),
                             query->statement);
    }
    bool ok = !query->error;
    if (!ok)
        g_propagate_error(error, query->error);
    g_free(query);
    pthread_mutex_unlock(&store->turn);
    return ok;
}

bool query_execute(Query *query, GError **error)
{
    query_run(query);
    return query_finish(query, error);
}

GArray *query_finish_array(Query *query, GArray *rows, GError **error)
{
    if (query_finish(query, error))
        return rows;
    g_array_unref(rows);
    return nullptr;
}
