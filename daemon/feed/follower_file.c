#include "daemon/feed/follower_file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "daemon/ingest/listing.h"

/* A file that has not changed for this long is taken to be finished. */
constexpr int LIVE_QUIET_SECONDS = 60;
constexpr int ROTATED_QUIET_SECONDS = 3;

/* How long a server may be silent and still go on writing to a file that was renamed. */
constexpr int DRAIN_SECONDS = 300;

/* A file that has not changed for this long is rarely looked at. */
constexpr int REST_SECONDS = 3600;

/* A live file is held open, in case it is renamed, if it has changed within this time or
 * few files are open. */
constexpr int HOLD_SECONDS = 2 * 24 * 3600;
constexpr int FEW_OPEN_FILES = 32;

/* Further live files are opened for each read, and are drained only under a rotated name. */
constexpr int OPEN_FILE_LIMIT = 256;

/* After a read that was in vain, as of a growing error.log, wait this many times as long. */
constexpr int PAUSE_FACTOR = 50;
constexpr int PAUSE_SIZE =
    1 << 20; /* a smaller file without a hit may be a log that has just begun */
constexpr int64_t PAUSE_LIMIT = 60 * G_TIME_SPAN_SECOND;

FollowedFile *followed_file_new(const char *source, const ParseOptions *options)
{
    FollowedFile *file = g_new(FollowedFile, 1);
    *file = (FollowedFile){.source = source,
                           .options = options,
                           .place = PLACE_GONE,
                           .state = FILE_UNREAD,
                           .descriptor = -1};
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
        file->is_archive = listing_is_archive(path);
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
static int64_t quiet_seconds(const FollowedFile *file, int64_t now)
{
    return now - MIN(file->changed_at, file->status.st_mtim.tv_sec);
}

static bool is_growing_log(const FollowedFile *file)
{
    return file->place == PLACE_LIVE && !file->is_archive;
}

static bool is_quiet(const FollowedFile *file, int64_t now)
{
    return quiet_seconds(file, now) >=
           (is_growing_log(file) ? LIVE_QUIET_SECONDS : ROTATED_QUIET_SECONDS);
}

bool followed_file_is_resting(const FollowedFile *file, int64_t now)
{
    return file->state == FILE_FINISHED && file->place != PLACE_DRAINING &&
           (file->is_archive || quiet_seconds(file, now) >= REST_SECONDS);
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
    file->problem = g_strconcat(name, " ", clause, cause, nullptr);
}

static FileState state_after_failure(FollowedFile *file, const GError *error, bool finished)
{
    if (error->code == INPUT_ERROR_CHANGED)
        return FILE_UNREAD;
    if (error->code != INPUT_ERROR_UNREADABLE && !finished && !is_growing_log(file) &&
        !file->problem)
        return error->code == INPUT_ERROR_DAMAGED ? FILE_WAITING : FILE_FRESH; /* being written */
    set_problem(file, error->message, nullptr);
    return error->code == INPUT_ERROR_UNREADABLE ? FILE_UNREADABLE : FILE_FINISHED;
}

static void pause_after(FollowedFile *file, int64_t started)
{
    int64_t ended = g_get_monotonic_time();
    file->paused_until = ended + MIN(PAUSE_FACTOR * (ended - started), PAUSE_LIMIT);
}

static FileState feed_open_file(FollowedFile *file, Poll *poll)
{
    FeedRequest request = {
        .descriptor = file->descriptor,
        .source = file->source,
        .options = file->options,
        .role = is_growing_log(file) ? FEED_LIVE : FEED_ROTATED,
        .finished = is_quiet(file, poll->now),
        .now = poll->now,
        .stop = poll->stop,
    };
    FeedResult result;
    g_autoptr(GError) error = nullptr;
    int64_t started = g_get_monotonic_time();
    bool done = feed_file(poll->feed, &request, &result, &error);
    poll->progress.added_hits |= result.parsed > 0;
    if (!done && error->domain != INPUT_ERROR) {
        poll->failure = g_steal_pointer(&error);
        return FILE_UNREAD;
    }
    bool in_vain = done ? !result.known && file->status.st_size > PAUSE_SIZE
                        : g_error_matches(error, INPUT_ERROR, INPUT_ERROR_REFUSED);
    if (in_vain && result.parsed == 0)
        pause_after(file, started);
    if (!done)
        return state_after_failure(file, error, request.finished);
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
        set_problem(file, "cannot be opened: ", input_explain(errno));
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

/* Lines that cannot be stored yet outlast even the removal of a file that is open. */
static bool is_worth_holding(const FollowedFile *file, const Poll *poll)
{
    if (file->place == PLACE_DRAINING || file->state == FILE_UNREAD)
        return true;
    return is_growing_log(file) &&
           (quiet_seconds(file, poll->now) < HOLD_SECONDS || poll->open_files <= FEW_OPEN_FILES);
}

static void read_file(FollowedFile *file, Poll *poll)
{
    file->tried_at = poll->now;
    if (file->descriptor < 0) {
        if ((poll->failure && poll->open_files >= OPEN_FILE_LIMIT) || !open_file(file))
            return;
        poll->open_files++;
    }
    file->state = poll->failure ? FILE_UNREAD : feed_open_file(file, poll);
}

static void release_if_idle(FollowedFile *file, Poll *poll)
{
    if (file->place == PLACE_DRAINING && file->state == FILE_FINISHED &&
        poll->now - file->changed_at >= DRAIN_SECONDS)
        file->place = PLACE_ROTATED; /* the next listing tells whether it is */
    if (file->descriptor >= 0 &&
        (poll->open_files > OPEN_FILE_LIMIT || !is_worth_holding(file, poll))) {
        close_file(file);
        poll->open_files--;
    }
}

static void look_at_earlier_file(FollowedFile *file, int64_t now)
{
    struct stat status;
    int failed =
        file->descriptor >= 0 ? fstat(file->descriptor, &status) : stat(file->path, &status);
    if (!failed && followed_file_is(file, &status))
        observe(file, &status, now);
}

void followed_file_poll(FollowedFile *file, Poll *poll)
{
    if (file->place != PLACE_LIVE && !followed_file_is_resting(file, poll->now))
        look_at_earlier_file(file, poll->now);
    if (g_get_monotonic_time() < file->paused_until)
        return;
    if (is_due(file, poll->now) && !*poll->stop)
        read_file(file, poll);
    release_if_idle(file, poll);
    if (file->state == FILE_UNREAD || (file->state == FILE_WAITING && !is_growing_log(file)))
        poll->progress.at_end = false;
}
