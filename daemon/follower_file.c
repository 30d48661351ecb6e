#include "daemon/follower_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A file that has not changed for this long is taken to be finished. */
#define LIVE_QUIET_SECONDS 60
#define ROTATED_QUIET_SECONDS 3

/* How long a server may be silent and still go on writing to a file that was renamed. */
#define DRAIN_SECONDS 300

/* Further live files are opened for each read, and are drained only under a rotated name. */
#define OPEN_FILE_LIMIT 256

/* After a read that was in vain, as of a growing error.log, wait this many times as long. */
#define PAUSE_FACTOR 50
#define PAUSE_LIMIT (60 * G_TIME_SPAN_SECOND)

FollowedFile *followed_file_new(void)
{
    FollowedFile *file = g_new(FollowedFile, 1);
    *file = (FollowedFile){.place = PLACE_GONE, .state = FILE_UNREAD, .descriptor = -1};
    return file;
}

static void close_file(FollowedFile *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

void followed_file_free(FollowedFile *file)
{
    close_file(file);
    g_free(file->path);
    g_free(file->problem);
    g_free(file);
}

bool followed_file_is(const FollowedFile *file, const struct stat *status)
{
    return file->status.st_dev == status->st_dev && file->status.st_ino == status->st_ino;
}

static bool same_time(struct timespec a, struct timespec b)
{
    return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static void observe(FollowedFile *file, const struct stat *status, int64_t now)
{
    if (file->status.st_size != status->st_size ||
        !same_time(file->status.st_mtim, status->st_mtim) ||
        !same_time(file->status.st_ctim, status->st_ctim)) {
        file->state = FILE_UNREAD;
        file->changed_at = now;
    }
    file->status = *status;
}

void followed_file_found(FollowedFile *file, const char *path, const struct stat *status,
                         FilePlace place, int64_t now)
{
    if (g_strcmp0(file->path, path) != 0) {
        g_free(file->path);
        file->path = g_strdup(path);
        file->state = FILE_UNREAD;
    }
    if (place == PLACE_LIVE || file->descriptor < 0)
        file->place = place;
    observe(file, status, now);
}

void followed_file_lost(FollowedFile *file, int64_t now)
{
    if (file->place == PLACE_LIVE)
        file->changed_at = now;
    file->place = file->descriptor >= 0 ? PLACE_DRAINING : PLACE_GONE;
}

/* The time stamp comes from another clock when the file is on a network. */
static bool is_quiet(const FollowedFile *file, int64_t now)
{
    int64_t needed = file->place == PLACE_LIVE ? LIVE_QUIET_SECONDS : ROTATED_QUIET_SECONDS;
    return now - MIN(file->changed_at, file->status.st_mtim.tv_sec) >= needed;
}

static bool is_due(const FollowedFile *file, int64_t now)
{
    switch (file->state) {
    case FILE_UNREAD:
        return true;
    case FILE_FRESH:
    case FILE_WAITING:
        return is_quiet(file, now);
    case FILE_UNREADABLE:
    case FILE_HELD:
        return now != file->tried_at;
    case FILE_FINISHED:
        break;
    }
    return false;
}

static void set_problem(FollowedFile *file, const char *clause, const char *cause)
{
    g_autofree char *name = g_filename_display_name(file->path);
    g_free(file->problem);
    file->problem = g_strconcat(name, " ", clause, cause, NULL);
}

static FileState state_after_failure(FollowedFile *file, const GError *error, bool finished)
{
    if (error->domain != INPUT_ERROR) {
        set_problem(file, "is held until its lines can be stored: ", error->message);
        return FILE_HELD;
    }
    if (error->code == INPUT_ERROR_CHANGED)
        return FILE_UNREAD;
    if (error->code != INPUT_ERROR_UNREADABLE && !finished && file->place != PLACE_LIVE &&
        !file->problem)
        return error->code == INPUT_ERROR_DAMAGED ? FILE_WAITING : FILE_FRESH; /* being written */
    set_problem(file, error->message, NULL);
    return error->code == INPUT_ERROR_UNREADABLE ? FILE_UNREADABLE : FILE_FINISHED;
}

static void pause_after(FollowedFile *file, int64_t started)
{
    int64_t ended = g_get_monotonic_time();
    file->paused_until = ended + MIN(PAUSE_FACTOR * (ended - started), PAUSE_LIMIT);
}

static FileState feed_open_file(FollowedFile *file, const char *source, Poll *poll)
{
    FeedRequest request = {
        .descriptor = file->descriptor,
        .source = source,
        .role = file->place == PLACE_LIVE ? FEED_LIVE : FEED_ROTATED,
        .finished = is_quiet(file, poll->now),
        .now = poll->now,
        .stop = poll->stop,
    };
    FeedResult result;
    g_autoptr(GError) error = NULL;
    int64_t started = g_get_monotonic_time();
    bool done = feed_file(poll->feed, &request, &result, &error);
    poll->progress.added_hits |= result.parsed > 0;
    if (!done) {
        if (result.parsed == 0 && g_error_matches(error, INPUT_ERROR, INPUT_ERROR_REFUSED))
            pause_after(file, started);
        return state_after_failure(file, error, request.finished);
    }
    g_clear_pointer(&file->problem, g_free);
    if (*poll->stop)
        return FILE_UNREAD;
    if (request.finished)
        return FILE_FINISHED;
    return result.waiting ? FILE_WAITING : FILE_FRESH;
}

/* False, with the next state set, when the path does not lead to this file. */
static bool open_file(FollowedFile *file)
{
    struct stat status;
    file->descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file->descriptor < 0 && errno != ENOENT) {
        set_problem(file, "cannot be opened: ", g_strerror(errno));
        file->state = FILE_UNREADABLE;
        return false;
    }
    if (file->descriptor >= 0 && fstat(file->descriptor, &status) == 0 &&
        followed_file_is(file, &status))
        return true;
    close_file(file);
    file->state = FILE_UNREAD; /* renamed just now: the next listing finds it */
    return false;
}

static void read_file(FollowedFile *file, const char *source, Poll *poll)
{
    bool was_open = file->descriptor >= 0;
    file->tried_at = poll->now;
    if (!was_open && !open_file(file))
        return;
    file->state = feed_open_file(file, source, poll);
    if (was_open)
        return;
    if (file->place == PLACE_LIVE && poll->open_files < OPEN_FILE_LIMIT)
        poll->open_files++;
    else
        close_file(file);
}

static void drain(FollowedFile *file, int64_t now)
{
    struct stat status;
    if (fstat(file->descriptor, &status) == 0)
        observe(file, &status, now);
    if (file->state == FILE_FINISHED && now - file->changed_at >= DRAIN_SECONDS) {
        close_file(file);
        file->place = PLACE_ROTATED; /* the next listing tells whether it is */
    }
}

void followed_file_poll(FollowedFile *file, const char *source, Poll *poll)
{
    if (file->place == PLACE_DRAINING)
        drain(file, poll->now);
    if (g_get_monotonic_time() < file->paused_until)
        return;
    if (is_due(file, poll->now) && !*poll->stop)
        read_file(file, source, poll);
    if (file->state == FILE_UNREAD || file->state == FILE_HELD ||
        (file->state == FILE_WAITING && file->place != PLACE_LIVE))
        poll->progress.at_end = false;
}
