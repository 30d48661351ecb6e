/* Stores one batch of a file, and decides which stream it belongs to. */
#pragma once

#include "daemon/feed/feed.h"
#include "daemon/ingest/batch.h"
#include "store/bookmark.h"

typedef struct {
    const FeedRequest *request;
    const char *parse_settings;
    const Batch *batch;
    const Batch *held_back; /* of the lines before the content's first hit; or nullptr */
    int64_t unread_bytes;
    const char *header_before; /* the Batch.header at each of the two bookmarks */
    const char *header_after;

    const Bookmark *before; /* its id is 0 for new content, whose batch must have a hit */
    Bookmark after;         /* the commit sets its id and stream */

    bool keep_before;        /* as a superseded bookmark, for the file that ends there */
    bool replaces_open_line; /* the batch is the open line of `before`, now longer */
    bool same_file;          /* the followed file that the bookmark was made from */
    bool may_join;           /* its hits may continue a stream of other files */
} FeedCommit;

/* One lazy transaction. */
bool feed_commit(Store *writer, FeedCommit *commit, GError **error);

/* Adds the hits and line counts of a batch that comes from no file, within store_write. */
bool feed_commit_batch(Store *store, int64_t source, int64_t stream, const Batch *batch,
                       int64_t now, GError **error);
