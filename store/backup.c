#include "store/backup.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "store/connection.h"

/* The files that stand beside a database, and that SQLite or a writer may overwrite. */
static const char *const COMPANIONS[] = {"-wal", "-shm", "-journal", ".lock"};

static bool refuse(const char *path, const char *cause, GError **error)
{
    g_set_error(error, STORE_ERROR, STORE_ERROR_FAILED, "cannot write the backup %s: %s", path,
                cause);
    return false;
}

static bool is_taken(const char *path)
{
    struct stat found;
    return lstat(path, &found) == 0;
}

static bool check_name(const char *path, GError **error)
{
    if (is_taken(path))
        return refuse(path, "it exists already; name a new file", error);
    for (size_t i = 0; i < G_N_ELEMENTS(COMPANIONS); i++)
        if (g_str_has_suffix(path, COMPANIONS[i]))
            return refuse(path, "that ending belongs to a database's own files; choose another",
                          error);
    g_autofree char *log = g_strconcat(path, "-wal", nullptr);
    return !is_taken(log) ||
           refuse(path, "an old -wal file of that name would damage it; choose another", error);
}

static bool copy_into(Store *reader, const char *draft, const char *path, GError **error)
{
    /* An absolute name cannot be taken for a URI. */
    g_autofree char *absolute = realpath(draft, nullptr);
    if (!absolute)
        return refuse(path, g_strerror(errno), error);
    char *sql = sqlite3_mprintf("VACUUM INTO %Q", absolute);
    int code = sqlite3_exec(reader->database, sql, nullptr, nullptr, nullptr);
    sqlite3_free(sql);
    if (code == SQLITE_FULL || code == SQLITE_IOERR)
        return refuse(path, "a disk is full or failing; make room, or choose another", error);
    return code == SQLITE_OK || connection_fail(reader, error);
}

static bool rename_if_free(const char *from, const char *to)
{
    /* NFS lacks the flag, and FAT lacks links. */
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0 ||
           (errno == EINVAL && link(from, to) == 0 && unlink(from) == 0);
}

/* Some file systems cannot sync a folder, and the backup is whole without it. */
static void sync_folder_of(const char *path)
{
    g_autofree char *name = g_path_get_dirname(path);
    int folder = open(name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    fsync(folder);
    close(folder);
}

/* In anyone else's folder the copy stays root's. */
static void hand_to_database_owner(int file, const char *path, const char *database)
{
    g_autofree char *folder = g_path_get_dirname(path);
    struct stat of_folder, of_database;
    if (stat(folder, &of_folder) == 0 && stat(database, &of_database) == 0 &&
        of_folder.st_uid == of_database.st_uid)
        connection_hand_over(file, path, database);
}

bool store_backup(Store *reader, const char *path, GError **error)
{
    if (!check_name(path, error))
        return false;
    g_autofree char *draft = g_strconcat(path, ".partial-XXXXXX", nullptr);
    int file = g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, 0600);
    if (file < 0)
        return refuse(path, g_strerror(errno), error);

    pthread_mutex_lock(&reader->turn);
    bool copied = copy_into(reader, draft, path, error);
    pthread_mutex_unlock(&reader->turn);
    hand_to_database_owner(file, path, reader->path);
    bool ok = copied && ((fsync(file) == 0 && rename_if_free(draft, path)) ||
                         refuse(path, g_strerror(errno), error));
    close(file);
    if (ok)
        sync_folder_of(path);
    else
        unlink(draft);
    return ok;
}
