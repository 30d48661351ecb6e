/* The inside of a Store, for the files that open it and run its statements. */
#pragma once

#include <pthread.h>
#include <sqlite3.h>

#include "store/store.h"

constexpr int BUSY_TIMEOUT_MS = 5000;
constexpr int APPLICATION_ID = 0x434c454f; /* "CLEO" */

#define NOT_A_DATABASE                                                                             \
    "is not a database; name another file with --db, or if it was one, restore it from a backup"
#define FOREIGN_DATABASE "is the database of another program; name a new file with --db"
#define DAMAGED_DATABASE "is damaged; restore it from a backup"

struct Store {
    char *path;
    sqlite3 *database;
    pthread_mutex_t turn;   /* recursive: held by a query, and across a write transaction */
    GHashTable *statements; /* SQL text to a compiled statement that is not in use */
    int lock_file;          /* -1 for a reader */
    int log_fills;          /* how many times over the write-ahead log has passed its limit */
    bool is_synced;         /* the first page is known to be on the disk */
    bool is_settling;       /* `settler` has yet to be joined */
    pthread_t settler;
    VisitorKey key;
};

/* Turns the connection's last failure into an error with its remedy. Returns false. */
bool connection_fail(Store *store, GError **error);

/* Fails with the file's name and then `cause`. */
bool connection_refuse(const Store *store, const char *cause, GError **error);

/* Runs statements that take no values. */
bool connection_run(Store *store, const char *sql, GError **error);

/* Runs a statement that gives one number. */
bool connection_ask(Store *store, const char *sql, int64_t *answer, GError **error);

/* Fails when the writer's disk has less free space than its reserve. */
bool connection_check_room(Store *store, GError **error);

/* When root has just created `file`, gives it to the owner of `model`, for a service to open. */
void connection_hand_over(int file, const char *path, const char *model);

/* From now on, a commit that finds the write-ahead log full starts it anew. */
void checkpoint_after_commits(Store *writer);

/* Waits for store_settle: a write beside another connection's checkpoint can damage the file in
 * SQLite before 3.51.3. */
void checkpoint_wait(Store *writer);

/* Refuses a foreign file without SQLite, which would roll its journal back and take a single byte
 * for an empty database. Call it before connecting: closing a file drops SQLite's locks on it. */
bool inspect_header(const Store *store, GError **error);

/* Writing to a damaged file can destroy what could still be saved. This reads the top of every
 * table and index, at a cost that does not grow with the file, and has each other page checked
 * when it is first read, which is before it is changed. */
bool inspect_pages(Store *store, GError **error);

/* Refuses a file that is not ours or is too new, and for a reader one that is too old. It writes
 * nothing. `version` is 0 for an empty database. */
bool schema_check(Store *store, int64_t *version, GError **error);

/* Creates the tables, or migrates them from `version`. */
bool schema_upgrade(Store *store, int64_t version, GError **error);
