/* The database. A Store is one SQLite connection, and any thread may use it: calls take turns.
 * Exactly one Store per database writes, in all processes together. */
#pragma once

#include <glib.h>

#include "store/block.h"

#define STORE_ERROR (store_error_quark())
GQuark store_error_quark();

typedef enum {
    STORE_ERROR_FAILED,
    STORE_ERROR_DAMAGED,
    STORE_ERROR_LOCKED,
} StoreError;

typedef struct Store Store;

/* Takes the writer's lock, and brings the schema up to date. `holder` is what a second writer
 * is told about this one, as in "cleopatra import". Without `create` the file must exist. */
Store *store_open_writer(const char *path, const char *holder, bool create, GError **error);

/* Replaces `holder`, and adds a clause about what to do instead of waiting. */
void store_describe_writer(Store *store, const char *holder, const char *advice);

/* Never writes, creates or migrates. */
Store *store_open_reader(const char *path, GError **error);

void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

const char *store_path(const Store *store);
const VisitorKey *store_visitor_key(const Store *store);

typedef enum {
    STORE_LAZY,    /* survives a crash of the process; a power cut may undo it */
    STORE_DURABLE, /* on disk when it ends, with all commits before it */
} StoreDurability;

/* Runs `change` in one transaction, during which other threads wait for this Store. When `change`
 * or the commit fails, nothing of it is kept. */
typedef bool StoreChange(Store *store, void *context, GError **error);
bool store_write(Store *store, StoreDurability durability, StoreChange *change, void *context,
                 GError **error);

/* Between these two, a reader sees the database as it was at one moment. */
bool store_begin_snapshot(Store *store, GError **error);
void store_end_snapshot(Store *store);

/* Makes every commit so far durable. */
bool store_sync(Store *store, GError **error);

/* Starts to move the write-ahead log into the database, so that the wait for the disk passes while
 * the caller only reads. The next write waits for it. */
void store_settle(Store *writer);

/* A number that changes whenever another connection has committed. */
int64_t store_data_version(Store *store);
