#include <inttypes.h>
#include <sodium.h>

#include "store/connection.h"
#include "store/query.h"

static const char version_1[] = {
#embed "schema_1.sql" suffix(, 0)
};

/* Step n takes a database from version n to n + 1. A released step never changes. */
static const char *const steps[] = {version_1};

constexpr int64_t CURRENT_VERSION = G_N_ELEMENTS(steps);

bool schema_check(Store *store, int64_t *version, GError **error)
{
    Query *query = query_open(store, "SELECT application_id, user_version, "
                                     "  (SELECT count(*) FROM sqlite_schema) "
                                     "FROM pragma_application_id, pragma_user_version");
    query_next(query);
    int64_t application = query_int(query, 0);
    *version = query_int(query, 1);
    bool empty = application == 0 && *version == 0 && query_int(query, 2) == 0;
    if (!query_finish(query, error))
        return false;

    bool reader = store->lock_file < 0;
    if (empty)
        return !reader || connection_refuse(store, "is empty; import or serve a log first", error);
    if (application != APPLICATION_ID || *version < 1)
        return connection_refuse(store, FOREIGN_DATABASE, error);
    if (*version > CURRENT_VERSION)
        return connection_refuse(
            store, "was written by a newer version of cleopatra; upgrade to open it", error);
    if (*version < CURRENT_VERSION && reader)
        return connection_refuse(
            store, "is from an older version; run serve or analyze once to upgrade it", error);
    return true;
}

static bool create_identity(Store *store, GError **error)
{
    VisitorKey key;
    randombytes_buf(key.bytes, sizeof key.bytes);
    g_autoptr(GBytes) bytes = g_bytes_new(key.bytes, sizeof key.bytes);
    Query *query = query_open(store, "INSERT INTO identity (visitor_key) VALUES (?)");
    query_bind_blob(query, bytes);
    return query_execute(query, error);
}

static bool run_steps(Store *store, void *context, GError **error)
{
    int64_t from = *(const int64_t *)context;
    for (int64_t step = from; step < CURRENT_VERSION; step++)
        if (!connection_run(store, steps[step], error))
            return false;
    g_autofree char *stamp =
        g_strdup_printf("PRAGMA application_id = %d; PRAGMA user_version = %" PRId64,
                        APPLICATION_ID, CURRENT_VERSION);
    return (from > 0 || create_identity(store, error)) && connection_run(store, stamp, error);
}

bool schema_upgrade(Store *store, int64_t version, GError **error)
{
    return version == CURRENT_VERSION || store_write(store, STORE_LAZY, run_steps, &version, error);
}
