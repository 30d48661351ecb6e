#include "store/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "store/connection.h"
#include "store/query.h"

constexpr int HOLDER_SIZE = 512;

/* New hits leave this much of the disk free, or a twentieth of a small one. */
constexpr unsigned RESERVE_BYTES = 64 << 20;
constexpr int RESERVE_PARTS = 20;

/* These must come before the first table. A file that holds nothing has nothing to lose, so its
 * first page needs no journal, and no sync until store_sync. */
#define NEW_FILE_SETUP                                                                             \
    "PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"                \
    "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL"

#define WRITER_SETUP                                                                               \
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"            \
    "PRAGMA journal_size_limit = 33554432; PRAGMA secure_delete = FAST"

G_DEFINE_QUARK(cleopatra_store, store_error)

static bool fail_with_errno(const char *action, const char *path, GError **error)
{
    g_set_error(error, STORE_ERROR, STORE_ERROR_FAILED, "cannot %s %s: %s", action, path,
                g_strerror(errno));
    return false;
}

bool connection_refuse(const Store *store, const char *cause, GError **error)
{
    g_set_error(error, STORE_ERROR, STORE_ERROR_FAILED, "%s %s", store->path, cause);
    return false;
}

bool connection_fail(Store *store, GError **error)
{
    int code = sqlite3_errcode(store->database);
    const char *message = sqlite3_errmsg(store->database);
    /* One kind of bad header has no code of its own. */
    if (code == SQLITE_NOTADB || code == SQLITE_CORRUPT ||
        g_str_equal(message, "unsupported file format"))
        g_set_error(error, STORE_ERROR, STORE_ERROR_DAMAGED, "%s %s", store->path,
                    code == SQLITE_NOTADB ? NOT_A_DATABASE : DAMAGED_DATABASE);
    else
        g_set_error(error, STORE_ERROR, STORE_ERROR_FAILED, "%s: %s", store->path, message);
    return false;
}

bool connection_run(Store *store, const char *sql, GError **error)
{
    pthread_mutex_lock(&store->turn);
    bool ok = sqlite3_exec(store->database, sql, nullptr, nullptr, nullptr) == SQLITE_OK ||
              connection_fail(store, error);
    pthread_mutex_unlock(&store->turn);
    return ok;
}

bool connection_ask(Store *store, const char *sql, int64_t *answer, GError **error)
{
    Query *query = query_open(store, sql);
    *answer = query_next(query) ? query_int(query, 0) : 0;
    return query_finish(query, error);
}

static void finalize_statement(void *statement)
{
    sqlite3_finalize(statement);
}

static Store *store_new(const char *path)
{
    Store *store = g_new0(Store, 1);
    store->path = g_strdup(path);
    store->lock_file = -1;
    store->statements = g_hash_table_new_full(g_str_hash, g_str_equal, nullptr, finalize_statement);
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&store->turn, &recursive);
    pthread_mutexattr_destroy(&recursive);
    return store;
}

void store_close(Store *store)
{
    if (!store)
        return;
    checkpoint_wait(store);
    g_hash_table_unref(store->statements);
    sqlite3_close(store->database);
    /* The lock file stays: removing it would let two writers lock two different files. */
    if (store->lock_file >= 0)
        close(store->lock_file);
    pthread_mutex_destroy(&store->turn);
    g_free(store->path);
    g_free(store);
}

static bool check_exists(const char *path, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
        errno = EISDIR;
    } else if (access(path, R_OK) == 0) {
        return true;
    } else if (errno == ENOENT) {
        g_set_error(error, STORE_ERROR, STORE_ERROR_FAILED,
                    "there is no database at %s; import or serve a log first, or name another "
                    "with --db",
                    path);
        return false;
    }
    return fail_with_errno("open the database", path, error);
}

void connection_hand_over(int file, const char *path, const char *model)
{
    struct stat owner;
    if (geteuid() == 0 && stat(model, &owner) == 0 && owner.st_uid != 0 &&
        fchown(file, owner.st_uid, owner.st_gid) != 0)
        g_warning("%s could not be given to the owner of %s: %s", path, model, g_strerror(errno));
}

/* Only a file made here is handed over: one that was there may be a link to any other. */
static bool create_like(const char *path, const char *model)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return errno == EEXIST;
    connection_hand_over(file, path, model);
    close(file);
    return true;
}

/* SQLite would create it readable by all. Its -wal and -shm files copy this file's mode and owner.
 */
static bool create_if_missing(const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    return create_like(path, folder) || fail_with_errno("create the database", path, error);
}

static bool take_lock(Store *store, GError **error)
{
    /* Every name of the database must lead to one lock. */
    g_autofree char *real_path = realpath(store->path, nullptr);
    g_autofree char *path = g_strconcat(real_path ? real_path : store->path, ".lock", nullptr);
    if (create_like(path, store->path))
        store->lock_file = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (store->lock_file < 0)
        return fail_with_errno("open the lock file", path, error);
    if (flock(store->lock_file, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno != EWOULDBLOCK)
        return fail_with_errno("lock", path, error);

    char holder[HOLDER_SIZE] = "";
    bool named = pread(store->lock_file, holder, sizeof holder - 1, 0) > 0;
    g_set_error(error, STORE_ERROR, STORE_ERROR_LOCKED, "%s is being written by %s", store->path,
                named ? holder : "another process; try again when it has ended");
    return false;
}

void store_describe_writer(Store *store, const char *holder, const char *advice)
{
    g_autofree char *text = g_strdup_printf("%s (process %d); %s", holder, getpid(), advice);
    if (ftruncate(store->lock_file, 0) != 0 || pwrite(store->lock_file, text, strlen(text), 0) < 0)
        g_debug("a second writer will not learn who holds the lock: %s", g_strerror(errno));
}

/* To read, SQLite wants to create a -wal file. Where it cannot and there is none, no writer is at
 * work and the database is all in one file. */
static bool is_sealed(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *log = g_strconcat(path, "-wal", nullptr);
    return access(folder, W_OK) != 0 && access(log, F_OK) != 0;
}

static bool connect(Store *store, int flags, GError **error)
{
    g_autofree char *path = realpath(store->path, nullptr);
    if (!path)
        return fail_with_errno("open the database", store->path, error);
    g_autofree char *escaped = g_uri_escape_string(path, "/", false);
    bool sealed = flags == SQLITE_OPEN_READONLY && is_sealed(path);
    g_autofree char *uri = g_strconcat("file://", escaped, sealed ? "?immutable=1" : "", nullptr);
    if (sqlite3_open_v2(uri, &store->database, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX,
                        nullptr) != SQLITE_OK)
        return connection_fail(store, error);
    sqlite3_busy_timeout(store->database, BUSY_TIMEOUT_MS);
    return true;
}

static bool load_key(Store *store, GError **error)
{
    Query *query = query_open(store, "SELECT visitor_key FROM identity");
    g_autoptr(GBytes) key = query_next(query) ? query_blob(query, 0) : nullptr;
    if (!query_finish(query, error))
        return false;
    if (!key || g_bytes_get_size(key) != sizeof store->key) {
        g_set_error(error, STORE_ERROR, STORE_ERROR_DAMAGED,
                    "%s has lost its key; restore it from a backup", store->path);
        return false;
    }
    memcpy(&store->key, g_bytes_get_data(key, nullptr), sizeof store->key);
    return true;
}

/* Closing a file that is refused must not move its write-ahead log into it. */
static bool accept_file(Store *store, int64_t *version, GError **error)
{
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true, nullptr);
    if (!schema_check(store, version, error) || !inspect_pages(store, error))
        return false;
    sqlite3_db_config(store->database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false, nullptr);
    return true;
}

static bool set_up(Store *store, int64_t version, GError **error)
{
    if (version == 0)
        return connection_run(store, NEW_FILE_SETUP, error) && schema_upgrade(store, 0, error) &&
               connection_run(store, WRITER_SETUP, error);
    return connection_run(store, WRITER_SETUP, error) && schema_upgrade(store, version, error);
}

Store *store_open_writer(const char *path, const char *holder, bool create, GError **error)
{
    if (sodium_init() < 0)
        g_error("libsodium cannot start");
    g_autoptr(Store) store = store_new(path);
    if ((create && !create_if_missing(path, error)) || !check_exists(path, error) ||
        !inspect_header(store, error) || !take_lock(store, error))
        return nullptr;
    store_describe_writer(store, holder, "try again when it has ended");
    int64_t version;
    if (!connect(store, SQLITE_OPEN_READWRITE, error) || !accept_file(store, &version, error) ||
        !set_up(store, version, error) || !load_key(store, error))
        return nullptr;
    checkpoint_after_commits(store);
    return g_steal_pointer(&store);
}

Store *store_open_reader(const char *path, GError **error)
{
    g_autoptr(Store) store = store_new(path);
    int64_t version;
    if (!check_exists(path, error) || !connect(store, SQLITE_OPEN_READONLY, error) ||
        !schema_check(store, &version, error) || !load_key(store, error))
        return nullptr;
    return g_steal_pointer(&store);
}

const char *store_path(const Store *store)
{
    return store->path;
}

const VisitorKey *store_visitor_key(const Store *store)
{
    return &store->key;
}

bool connection_check_room(Store *store, GError **error)
{
    struct statvfs disk;
    if (fstatvfs(store->lock_file, &disk) != 0)
        return true;
    uint64_t reserve = MIN(RESERVE_BYTES, (uint64_t)disk.f_blocks * disk.f_frsize / RESERVE_PARTS);
    if ((uint64_t)disk.f_bavail * disk.f_frsize >= reserve)
        return true;
    g_autofree char *size = g_format_size_full(reserve, G_FORMAT_SIZE_IEC_UNITS);
    g_set_error(error, STORE_ERROR, STORE_ERROR_FAILED,
                "the disk of %s is full, with less than %s free; make room on it", store->path,
                size);
    return false;
}

static void roll_back(Store *store)
{
    bool is_full = !connection_check_room(store, nullptr);
    if (!sqlite3_get_autocommit(store->database))
        connection_run(store, "ROLLBACK", nullptr);
    /* The write-ahead log may itself be what fills the disk. */
    if (is_full)
        connection_run(store, "PRAGMA wal_checkpoint(TRUNCATE)", nullptr);
}

bool store_write(Store *store, StoreDurability durability, StoreChange *change, void *context,
                 GError **error)
{
    pthread_mutex_lock(&store->turn);
    checkpoint_wait(store);
    bool ok = connection_run(store, "BEGIN IMMEDIATE", error) && change(store, context, error) &&
              connection_run(store, "COMMIT", error);
    if (!ok)
        roll_back(store);
    ok = ok && (durability == STORE_LAZY || store_sync(store, error));
    pthread_mutex_unlock(&store->turn);
    return ok;
}

/* `which` is the file control that points to the database, or to its log. */
static bool sync_file(Store *store, int which, GError **error)
{
    sqlite3_file *file = nullptr;
    sqlite3_file_control(store->database, "main", which, &file);
    return !file || !file->pMethods ||
           file->pMethods->xSync(file, SQLITE_SYNC_NORMAL) == SQLITE_OK ||
           fail_with_errno("sync", store->path, error);
}

/* A commit is durable once the write-ahead log is: SQLite syncs the rest at each checkpoint. The
 * database itself is synced once, since the writer that created it may have been killed first. */
bool store_sync(Store *store, GError **error)
{
    pthread_mutex_lock(&store->turn);
    bool ok = (store->is_synced || sync_file(store, SQLITE_FCNTL_FILE_POINTER, error)) &&
              sync_file(store, SQLITE_FCNTL_JOURNAL_POINTER, error);
    store->is_synced |= ok;
    pthread_mutex_unlock(&store->turn);
    return ok;
}

bool store_begin_snapshot(Store *store, GError **error)
{
    /* BEGIN alone takes no snapshot; the first read does. */
    int64_t rows;
    if (!query_execute(query_open(store, "BEGIN"), error))
        return false;
    if (connection_ask(store, "SELECT count(*) FROM identity", &rows, error))
        return true;
    store_end_snapshot(store);
    return false;
}

void store_end_snapshot(Store *store)
{
    query_execute(query_open(store, "ROLLBACK"), nullptr);
}

int64_t store_data_version(Store *store)
{
    int64_t version;
    return connection_ask(store, "PRAGMA data_version", &version, nullptr) ? version : -1;
}
