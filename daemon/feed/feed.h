/* The one way from a log file to stored hits: finds out how much of the content is known, parses
 * the rest, and commits it chunk by chunk, each with its end position. */
#pragma once

#include <stdatomic.h>

#include "daemon/ingest/input.h"
#include "daemon/ingest/options.h"
#include "store/store.h"

typedef enum {
    FEED_IMPORTED,
    FEED_LIVE,    /* the file at a followed path */
    FEED_ROTATED, /* an earlier file of a followed path */
} FeedRole;

/* What was committed, also when the call fails. */
typedef struct {
    int64_t parsed;
    int64_t skipped;
    int64_t rejected;
    int64_t known_bytes; /* of the file as it is stored: those passed over, */
    int64_t read_bytes;  /* and those read after them */
    bool known;          /* some or all of the content had been read before */
    bool waiting;        /* more can be read once the file is finished */
} FeedResult;

typedef struct {
    int descriptor; /* borrowed */
    const char *source;
    const ParseOptions *options; /* they must outlive the feed */
    FeedRole role;
    bool finished; /* nothing writes to it, so a last line needs no newline */
    int64_t now;
    const atomic_bool *stop; /* may be nullptr */

    /* Called after each chunk, on any thread but never on two at once. May be nullptr. */
    void (*on_progress)(const FeedResult *so_far, void *context);
    void *context;
} FeedRequest;

/* One caller at a time. The store must outlive it. */
typedef struct Feed Feed;

Feed *feed_new(Store *writer);
void feed_free(Feed *feed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Feed, feed_free)

/* An INPUT_ERROR is the file's fault, and any other the database's. Either way a later call goes on
 * from the last commit. Nothing is stored of new content until one of its lines parses;
 * until then `skipped` tells of the lines that are held back. */
bool feed_file(Feed *feed, const FeedRequest *request, FeedResult *result, GError **error);
