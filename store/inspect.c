/* What a writer makes sure of before it changes a file. */
#include <stdio.h>

#include "store/connection.h"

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

bool inspect_pages(Store *store, GError **error)
{
    int64_t is_sound;
    return connection_ask(store, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)", &is_sound,
                          error) &&
           (is_sound || connection_refuse(store, DAMAGED_DATABASE, error));
}
