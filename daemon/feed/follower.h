/* Follows log files through their rotations, and stores each line once.
 *
 * It has no thread or timer of its own. Any thread may call it, one at a time. */
#pragma once

#include <stdatomic.h>

#include "daemon/settings/settings.h"
#include "store/store.h"

typedef struct Follower Follower;

/* Fails if a pattern that is no glob names no regular file. It needs no database, so call it
 * before one is created. */
bool follower_check_patterns(char *const *patterns, GError **error);

/* `patterns` are files and globs, ended by nullptr. The other two must outlive the follower. */
Follower *follower_new(Store *writer, char *const *patterns, const Settings *settings);
void follower_free(Follower *follower);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Follower, follower_free)

typedef struct {
    bool added_hits;
    bool at_end; /* every whole line that could be read when the poll began is stored */
} FollowerProgress;

/* Reads what is new. It blocks until it is at the end or `*stop` is set, and is nearly free when
 * nothing has changed. A file's problem is logged once and stored for the status; `error` is set
 * when lines cannot be stored. A later poll tries both again. `now` is in seconds since 1970. */
FollowerProgress follower_poll(Follower *follower, int64_t now, const atomic_bool *stop,
                               GError **error);

/* The directories in which a change calls for a poll: sorted, and ended by nullptr. Any poll may
 * change the list. Free it with g_strfreev. */
char **follower_directories(const Follower *follower);
