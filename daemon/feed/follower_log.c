#include "daemon/feed/follower_log.h"

#include <errno.h>
#include <stdlib.h>

#include "store/sources.h"

/* A rotation leaves the path empty for a moment. */
constexpr int ABSENCE_SECONDS = 2;

struct FollowedLog {
    Store *store;
    char *path;
    const ParseOptions *options;
    bool listed;
    bool expected;
    GPtrArray *files; /* FollowedFile, oldest first */
    FollowedFile *live;
    int64_t present_at; /* when the path last led to a file */
    const char *absence;
    bool has_waited; /* in the last poll, for an earlier file */

    char *problem;
    bool ended;
    bool is_stored; /* the two above */
};

FollowedLog *followed_log_new(Store *writer, const char *path, const ParseOptions *options)
{
    FollowedLog *log = g_new0(FollowedLog, 1);
    log->store = writer;
    log->options = options;
    log->path = g_strdup(path);
    log->files = g_ptr_array_new_with_free_func((GDestroyNotify)followed_file_free);
    return log;
}

void followed_log_free(FollowedLog *log)
{
    g_ptr_array_unref(log->files);
    g_free(log->path);
    g_free(log->problem);
    g_free(log);
}

static FollowedFile *file_at(const FollowedLog *log, unsigned index)
{
    return log->files->pdata[index];
}

/* These must not even be opened: closing them would drop SQLite's locks. */
static bool is_database_file(const FollowedLog *log, const struct stat *status)
{
    static const char *const suffixes[] = {"", "-wal", "-shm", "-journal", ".lock"};
    g_autofree char *database = realpath(store_path(log->store), nullptr);
    for (size_t i = 0; database && i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *path = g_strconcat(database, suffixes[i], nullptr);
        struct stat own;
        if (stat(path, &own) == 0 && own.st_dev == status->st_dev && own.st_ino == status->st_ino)
            return true;
    }
    return false;
}

/* The file with that inode, moved to the end of the list; nullptr for one that is never read. */
static FollowedFile *take_file(FollowedLog *log, const struct stat *status)
{
    FollowedFile *file = nullptr;
    for (unsigned i = 0; !file && i < log->files->len; i++)
        if (followed_file_is(file_at(log, i), status))
            file = g_ptr_array_steal_index(log->files, i);
    if (!file && (!S_ISREG(status->st_mode) || is_database_file(log, status)))
        return nullptr;
    file = file ? file : followed_file_new(log->path, log->options);
    g_ptr_array_add(log->files, file);
    return file;
}

static void look_at_path(FollowedLog *log, int64_t now)
{
    struct stat status;
    bool exists = stat(log->path, &status) == 0;
    log->absence = exists ? "it is not a log file" : g_strerror(errno);
    if (log->live && !(exists && followed_file_is(log->live, &status))) {
        followed_file_lost(log->live, now);
        log->live = nullptr;
    }
    if (exists && !log->live)
        log->live = take_file(log, &status);
    if (log->live) {
        followed_file_found(log->live, log->path, &status, PLACE_LIVE, now);
        log->present_at = now;
    }
}

void followed_log_list(FollowedLog *log, const ListedLog *listed, int64_t now)
{
    log->listed = listed != nullptr;
    log->expected = listed && listed->expected;
    look_at_path(log, now);
    for (unsigned i = 0; i < log->files->len; i++)
        if (file_at(log, i)->place != PLACE_LIVE)
            followed_file_lost(file_at(log, i), now);

    for (unsigned i = 0; listed && i < listed->rotated->len; i++) {
        const char *path = listed->rotated->pdata[i];
        struct stat status;
        FollowedFile *file = stat(path, &status) == 0 ? take_file(log, &status) : nullptr;
        if (file && file != log->live)
            followed_file_found(file, path, &status, PLACE_ROTATED, now);
    }
}

size_t followed_log_open_files(const FollowedLog *log)
{
    size_t count = 0;
    for (unsigned i = 0; i < log->files->len; i++)
        count += file_at(log, i)->descriptor >= 0;
    return count;
}

bool followed_log_is_resting(const FollowedLog *log, int64_t now)
{
    for (unsigned i = 0; i < log->files->len; i++)
        if (file_at(log, i)->place == PLACE_GONE || !followed_file_is_resting(file_at(log, i), now))
            return false;
    return log->listed && log->is_stored && !log->expected;
}

static char *describe_problem(const FollowedLog *log, int64_t now)
{
    if (!log->live && log->expected && now - log->present_at >= ABSENCE_SECONDS) {
        g_autofree char *name = g_filename_display_name(log->path);
        return g_strdup_printf("%s cannot be followed: %s", name, log->absence);
    }
    const char *problem = nullptr; /* the live file's comes first */
    for (unsigned i = 0; i < log->files->len; i++) {
        const FollowedFile *file = file_at(log, i);
        if (file->problem && (!problem || file->place == PLACE_LIVE))
            problem = file->problem;
    }
    return g_strdup(problem);
}

static bool store_log(Store *store, void *context, GError **error)
{
    const FollowedLog *log = context;
    return log->ended ? store_unfollow_source(store, log->path, error)
                      : store_follow_source(store, log->path, log->problem, error);
}

static void report(FollowedLog *log, int64_t now)
{
    g_autofree char *problem = describe_problem(log, now);
    bool ended = !log->expected && log->files->len == 0;
    log->is_stored &= ended == log->ended;
    log->ended = ended;
    if (g_strcmp0(problem, log->problem) != 0) {
        if (problem)
            g_warning("%s", problem);
        g_free(log->problem);
        log->problem = g_steal_pointer(&problem);
        log->is_stored = false;
    }
    /* When this fails, so does storing lines, which says why. */
    if (!log->is_stored)
        log->is_stored = store_write(log->store, STORE_LAZY, store_log, log, nullptr);
}

/* A file that a rotation moved just now is found by the next poll. The newer ones wait for that,
 * to keep the lines in order, but only once. */
static void poll_files(FollowedLog *log, Poll *poll)
{
    bool may_wait = !log->has_waited;
    log->has_waited = false;
    for (unsigned i = 0; i < log->files->len && !log->has_waited; i++) {
        FollowedFile *file = file_at(log, i);
        if (file->place == PLACE_LIVE)
            continue;
        followed_file_poll(file, poll);
        log->has_waited = may_wait && file->state == FILE_UNREAD && !poll->failure;
    }
    if (log->has_waited)
        poll->progress.at_end = false;
    else if (log->live)
        followed_file_poll(log->live, poll);
}

bool followed_log_poll(FollowedLog *log, Poll *poll)
{
    look_at_path(log, poll->now);
    for (unsigned i = log->files->len; i-- > 0;)
        if (file_at(log, i)->place == PLACE_GONE)
            g_ptr_array_remove_index(log->files, i);
    poll_files(log, poll);
    report(log, poll->now);
    return log->listed || !log->ended || !log->is_stored;
}
