/* One followed path: the file that is there now, and those that were. */
#pragma once

#include "daemon/feed/follower_file.h"
#include "daemon/ingest/listing.h"

typedef struct FollowedLog FollowedLog;

FollowedLog *followed_log_new(Store *writer, const char *path, const ParseOptions *options);
void followed_log_free(FollowedLog *log);

/* Takes in a new listing. `listed` is nullptr when no pattern leads to this log any more. */
void followed_log_list(FollowedLog *log, const ListedLog *listed, int64_t now);

size_t followed_log_open_files(const FollowedLog *log);

/* A poll would very likely find nothing to do. */
bool followed_log_is_resting(const FollowedLog *log, int64_t now);

/* Reads its files, oldest first, and stores its problem if that has changed. False once the log is
 * no longer listed and nothing is left to drain. */
bool followed_log_poll(FollowedLog *log, Poll *poll);
