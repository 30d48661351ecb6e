/* What a writer makes sure of before it changes a file. */
#include <stdio.h>

#include "store/connection.h"
#include "store/query.h"

#define MAGIC "SQLite format 3"

/* The start of an SQLite file. Its numbers are big-endian. */
typedef struct {
    char magic[sizeof MAGIC];
    uint32_t before[6];
    uint32_t schema_changes;
    uint32_t between[6];
    uint32_t application;
} Header;

bool inspect_header(const Store *store, GError **error)
{
    Header header = {};
    FILE *file = fopen(store->path, "rbe");
    if (!file)
        return true; /* SQLite will say why */
    size_t size = fread(&header, 1, sizeof header, file);
    fclose(file);
    if (size == 0)
        return true;
    if (memcmp(header.magic, MAGIC, sizeof MAGIC) != 0)
        return connection_refuse(store, NOT_A_DATABASE, error);
    bool is_blank = header.application == 0 && header.schema_changes == 0;
    return is_blank || GUINT32_FROM_BE(header.application) == APPLICATION_ID ||
           connection_refuse(store, FOREIGN_DATABASE, error);
}

/* For each table and index, a statement that reads from its root down to its first row. */
#define PROBES                                                                                     \
    "SELECT group_concat(format('SELECT 1 FROM \"%w\" %s LIMIT 1', tbl_name, "                     \
    "  iif(type = 'table', 'NOT INDEXED', format('INDEXED BY \"%w\"', name))), ';') "              \
    "FROM sqlite_schema WHERE rootpage > 0"

bool inspect_pages(Store *store, GError **error)
{
    if (!connection_run(store, "PRAGMA cell_size_check = ON", error))
        return false;
    Query *query = query_open(store, PROBES);
    g_autofree char *probes = query_next(query) ? g_strdup(query_text(query, 0)) : nullptr;
    return query_finish(query, error) && (!probes || connection_run(store, probes, error));
}
