/* One file of a followed log. It decides when to read the file; what is new in it is decided each
 * time by its content, which is why truncation and a recycled inode need no state of their own. */
#pragma once

#include <sys/stat.h>

#include "daemon/feed/feed.h"
#include "daemon/feed/follower.h"

typedef enum {
    PLACE_LIVE,     /* at the followed path */
    PLACE_DRAINING, /* it was; it stays open, under any name or none, until it has long been quiet
                     */
    PLACE_ROTATED,  /* under a rotated name, and opened only to be read */
    PLACE_GONE,
} FilePlace;

/* Any change to the file leads back to FILE_UNREAD. */
typedef enum {
    FILE_UNREAD,
    FILE_FRESH,   /* its whole lines are read; it is read once more when it has become quiet */
    FILE_WAITING, /* the same, and that will find more: a last line, or a copy that is unfinished */
    FILE_FINISHED,
    FILE_UNREADABLE, /* it is tried again each second */
} FileState;

typedef struct {
    const char *source;
    const ParseOptions *options;
    char *path;      /* where it was last seen */
    bool is_archive; /* by that name */
    FilePlace place;
    FileState state;
    int descriptor; /* or -1 */
    struct stat status;
    int64_t changed_at;
    int64_t tried_at;
    int64_t paused_until; /* on the monotonic clock */
    char *problem;        /* or nullptr */
} FollowedFile;

/* What the files share during one poll. */
typedef struct {
    Feed *feed;
    int64_t now;
    const atomic_bool *stop;
    size_t open_files;
    GError *failure; /* of the database; no file is read after it, so that they stay in order */
    FollowerProgress progress;
} Poll;

/* Both must outlive it. */
FollowedFile *followed_file_new(const char *source, const ParseOptions *options);
void followed_file_free(FollowedFile *file);

bool followed_file_is(const FollowedFile *file, const struct stat *status);

/* The file has been seen at `path`, which is the followed one or a rotated one. */
void followed_file_found(FollowedFile *file, const char *path, const struct stat *status,
                         FilePlace place, int64_t now);

/* It is no longer at the path where it was seen. */
void followed_file_lost(FollowedFile *file, int64_t now);

/* It is read to its end, and is unlikely to change again. */
bool followed_file_is_resting(const FollowedFile *file, int64_t now);

/* Reads the file if that is due, and adds to `poll->progress`. */
void followed_file_poll(FollowedFile *file, Poll *poll);
