/* Keeps the write-ahead log short. SQLite's own checkpoints never wait, so under readers that
 * overlap without a pause its log would grow for ever. */
#include "store/connection.h"

constexpr int LOG_PAGES = 4096; /* 32 MiB */
constexpr int FIRST_WAIT_SECONDS = 2;
constexpr int MAX_DOUBLINGS = 4;
constexpr int RETRY_MICROSECONDS = 5000;

/* Readers that begin meanwhile do not hold it up. SQLite's busy handler would wait for those too,
 * whenever they take over the lock of an older one. */
static bool restart_log(sqlite3 *database, int seconds)
{
    int64_t deadline = g_get_monotonic_time() + seconds * G_TIME_SPAN_SECOND;
    sqlite3_busy_timeout(database, 0);
    int code;
    while ((code = sqlite3_wal_checkpoint_v2(database, "main", SQLITE_CHECKPOINT_RESTART, nullptr,
                                             nullptr)) == SQLITE_BUSY &&
           g_get_monotonic_time() < deadline)
        g_usleep(RETRY_MICROSECONDS);
    sqlite3_busy_timeout(database, BUSY_TIMEOUT_MS);
    return code == SQLITE_OK;
}

/* It waits once for each LOG_PAGES, so that a reader that never ends cannot slow every commit. */
static int after_commit(void *context, sqlite3 *database, [[maybe_unused]] const char *name,
                        int pages)
{
    Store *store = context;
    int fills = pages / LOG_PAGES;
    int seconds =
        fills > store->log_fills ? FIRST_WAIT_SECONDS << MIN(store->log_fills, MAX_DOUBLINGS) : 0;
    store->log_fills = fills == 0 || restart_log(database, seconds) ? 0 : fills;
    return SQLITE_OK;
}

void checkpoint_after_commits(Store *writer)
{
    sqlite3_wal_hook(writer->database, after_commit, writer);
}

/* Giving the log's space back takes time too. It needs a pause between two reads. */
#define SETTLE                                                                                     \
    "PRAGMA wal_checkpoint(PASSIVE); PRAGMA busy_timeout = 20; PRAGMA wal_checkpoint(TRUNCATE)"

/* If it fails, the log only stays as long as it was. */
static void *settle(void *writer)
{
    g_autofree char *path = realpath(store_path(writer), nullptr);
    sqlite3 *database = nullptr;
    if (path && sqlite3_open_v2(path, &database, SQLITE_OPEN_READWRITE, nullptr) == SQLITE_OK)
        sqlite3_exec(database, SETTLE, nullptr, nullptr, nullptr);
    sqlite3_close(database);
    return nullptr;
}

void store_settle(Store *writer)
{
    pthread_mutex_lock(&writer->turn);
    checkpoint_wait(writer);
    writer->is_settling = pthread_create(&writer->settler, nullptr, settle, writer) == 0;
    pthread_mutex_unlock(&writer->turn);
}

void checkpoint_wait(Store *writer)
{
    if (writer->is_settling)
        pthread_join(writer->settler, nullptr);
    writer->is_settling = false;
}
