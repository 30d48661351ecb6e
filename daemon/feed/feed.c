#include "daemon/feed/feed.h"

#include <sys/stat.h>
#include <xxhash.h>

#include "daemon/feed/feed_commit.h"
#include "daemon/feed/pipeline.h"
#include "daemon/ingest/content.h"
#include "store/streams.h"

struct Feed {
    Store *store;
    Pipeline *pipeline;
};

/* One call of feed_file. */
typedef struct {
    Feed *feed;
    const FeedRequest *request;
    FeedResult *result;
    Content *content;
    uint64_t inode;
    uint64_t archive_stamp;
    bool may_be_partial;

    Bookmark bookmark; /* as last committed; for new content only its position is set */
    char *header;      /* the Batch.header after the whole lines taken so far */
    bool has_moved;
    Batch *held_back;  /* the counts of the lines before the first hit */
    int64_t open_line; /* where the input's unfinished last line starts, or -1 */
    GError *error;
} Reading;

typedef enum {
    LINES_WHOLE = 0,
    LINE_OPEN = 1,     /* one line that has no newline */
    LINE_REPLACES = 2, /* one line that was counted when it was shorter */
} LineFlags;

Feed *feed_new(Store *writer)
{
    Feed *feed = g_new(Feed, 1);
    *feed = (Feed){writer, pipeline_new(store_visitor_key(writer))};
    return feed;
}

void feed_free(Feed *feed)
{
    if (feed)
        pipeline_free(feed->pipeline);
    g_free(feed);
}

static int64_t count_rejects(const Batch *batch)
{
    int64_t count = 0;
    for (RejectReason reason = 0; reason < REJECT_REASON_COUNT; reason++)
        count += batch->rejected[reason];
    return count;
}

static RejectReason commonest_reject(const Batch *batch)
{
    RejectReason commonest = 0;
    for (RejectReason reason = 0; reason < REJECT_REASON_COUNT; reason++)
        if (batch->rejected[reason] > batch->rejected[commonest])
            commonest = reason;
    return commonest;
}

static void hold_back(Reading *reading, const Batch *batch)
{
    Batch *held = reading->held_back;
    held->skipped += batch->skipped;
    reading->result->skipped += batch->skipped;
    for (RejectReason reason = 0; reason < REJECT_REASON_COUNT; reason++) {
        held->rejected[reason] += batch->rejected[reason];
        if (!held->examples[reason])
            held->examples[reason] = g_strdup(batch->examples[reason]);
    }
}

/* What the batch's only line was counted as; "" for a blank one. */
static const char *outcome_of_line(const Batch *batch)
{
    if (batch->parsed > 0)
        return OUTCOME_PARSED;
    if (batch->skipped > 0)
        return OUTCOME_SKIPPED;
    return count_rejects(batch) > 0 ? reject_name(commonest_reject(batch)) : "";
}

static FeedCommit prepare_commit(const Reading *reading, const Chunk *chunk, LineFlags flags)
{
    const FeedRequest *request = reading->request;
    const Bookmark *before = &reading->bookmark;
    bool same_file = request->role != FEED_IMPORTED && before->live_inode == reading->inode;
    FeedCommit commit = {
        .request = request,
        .parse_settings = reading->request->options->fingerprint,
        .batch = chunk->batch,
        .held_back = reading->held_back,
        .unread_bytes = MAX(input_size(reading->content->input) - chunk->end, 0),
        .header_before = reading->header,
        .header_after = flags & LINE_OPEN ? reading->header : chunk->batch->header,
        .before = before,
        .after = {.id = before->id,
                  .stream = before->stream,
                  .has_gaps = before->has_gaps,
                  .live_inode = before->live_inode},
        .keep_before = before->id != 0 && !same_file && !reading->has_moved,
        .replaces_open_line = flags & LINE_REPLACES,
        .same_file = same_file,
        .may_join = request->role == FEED_LIVE ||
                    (request->role == FEED_ROTATED && !reading->may_be_partial),
    };
    if (request->role == FEED_LIVE)
        commit.after.live_inode = reading->inode;
    if (flags & LINE_OPEN) {
        commit.after.open_line = reading->open_line;
        g_strlcpy(commit.after.open_outcome, outcome_of_line(chunk->batch), OUTCOME_SIZE);
    }
    return commit;
}

static bool commit_chunk(Reading *reading, const Chunk *chunk, LineFlags flags)
{
    const Batch *batch = chunk->batch;
    FeedCommit commit = prepare_commit(reading, chunk, flags);
    if (!content_mark(reading->content, chunk->end, &commit.after, &reading->error) ||
        !feed_commit(reading->feed->store, &commit, &reading->error))
        return false;
    reading->bookmark = commit.after;
    reading->has_moved = true;
    reading->result->parsed += batch->parsed;
    reading->result->rejected += count_rejects(batch) + count_rejects(reading->held_back);
    reading->result->skipped += batch->skipped;
    batch_free(reading->held_back);
    reading->held_back = g_new0(Batch, 1);
    return true;
}

static bool take_chunk(Reading *reading, const Chunk *chunk, LineFlags flags)
{
    if (chunk->end <= reading->bookmark.position)
        return true;
    if (reading->bookmark.id == 0 && !chunk->batch->block)
        hold_back(reading, chunk->batch);
    else if (!commit_chunk(reading, chunk, flags))
        return false;
    if (!(flags & LINE_OPEN)) {
        g_free(reading->header);
        reading->header = g_strdup(chunk->batch->header);
    }
    return true;
}

static void report_progress(const Reading *reading, int64_t position)
{
    FeedResult *result = reading->result;
    int64_t consumed = input_consumed(reading->content->input, position);
    result->read_bytes = MAX(consumed - result->known_bytes, result->read_bytes);
    if (reading->request->on_progress)
        reading->request->on_progress(result, reading->request->context);
}

static bool is_stopped(const Reading *reading)
{
    return reading->request->stop && *reading->request->stop;
}

static bool receive_chunk(const Chunk *chunk, void *context)
{
    Reading *reading = context;
    if (chunk->has_open_line)
        reading->open_line = chunk->end;
    if (!take_chunk(reading, chunk, LINES_WHOLE))
        return false;
    report_progress(reading, chunk->end);
    return !is_stopped(reading);
}

/* A hit is only taken back for another hit: what follows it may be a file that `cat` glued on. */
static bool take_line(Reading *reading, Chunk chunk, LineFlags flags)
{
    g_autoptr(Batch) batch = chunk.batch;
    bool was_hit = g_str_equal(reading->bookmark.open_outcome, OUTCOME_PARSED);
    if ((flags & LINE_REPLACES) && was_hit && !batch->block)
        return true;
    return take_chunk(reading, &chunk, flags);
}

static bool take_open_line(Reading *reading, LineFlags flags)
{
    Input *input = reading->content->input;
    if (!input_check(input, &reading->error))
        return false;
    if (!reading->request->finished && input_size(input) >= 0) { /* an archive has its own end */
        reading->result->waiting = true;
        return true;
    }
    ChunkParser *parser = pipeline_parser(reading->feed->pipeline);
    Chunk chunk = chunk_parse_open_line(parser, input, reading->open_line, reading->header);
    return take_line(reading, chunk, flags | LINE_OPEN);
}

/* Reads again the line that was counted before it had its newline. */
static bool redo_open_line(Reading *reading)
{
    int64_t start = reading->bookmark.open_line;
    ChunkParser *parser = pipeline_parser(reading->feed->pipeline);
    Chunk chunk = chunk_parse(parser, reading->content->input, start, start + 1, reading->header);
    if (!chunk.has_open_line)
        return take_line(reading, chunk, LINE_REPLACES);
    batch_free(chunk.batch);
    reading->open_line = start;
    return take_open_line(reading, LINE_REPLACES);
}

static bool read_rest(Reading *reading)
{
    if (reading->bookmark.open_outcome[0] != '\0') {
        if (!redo_open_line(reading))
            return false;
        if (reading->open_line >= 0)
            return true;
    }
    Input *input = reading->content->input;
    reading->result->known_bytes = input_consumed(input, reading->bookmark.position);
    pipeline_run(reading->feed->pipeline, input, reading->bookmark.position, reading->header,
                 receive_chunk, reading);
    if (reading->error || !input_check(input, &reading->error))
        return false;
    return reading->open_line < 0 || take_open_line(reading, LINES_WHOLE);
}

static bool check_settings(Reading *reading, const Bookmark *bookmark)
{
    g_autofree char *earlier =
        store_bookmark_settings(reading->feed->store, bookmark->id, &reading->error);
    if (!earlier)
        return false;
    g_auto(GStrv) then = g_strsplit(earlier, "\n", -1);
    g_auto(GStrv) now = g_strsplit(reading->request->options->fingerprint, "\n", -1);
    for (size_t i = 0; then[i] && now[i]; i++) {
        if (g_str_equal(then[i], now[i]))
            continue;
        g_set_error(&reading->error, INPUT_ERROR, INPUT_ERROR_REFUSED,
                    "was read before with `%s`, and could count twice with `%s`; keep the earlier "
                    "value, or first remove what was read with `cleopatra forget`",
                    then[i], now[i]);
        return false;
    }
    return true;
}

static bool resume_at(Reading *reading, const Bookmark *found)
{
    if (found->has_gaps && reading->request->role == FEED_IMPORTED) {
        input_seek(reading->content->input,
                   0); /* the roll-up drops the hits that are still there */
        return true;
    }
    /* What goes on from a superseded bookmark is a branch, and needs a bookmark of its own. */
    Bookmark branch = {.position = found->position,
                       .archive_stamp = found->archive_stamp,
                       .has_gaps = found->has_gaps};
    reading->bookmark = found->superseded ? branch : *found;
    reading->result->known = true;
    g_free(reading->header);
    reading->header = store_bookmark_header(reading->feed->store, found->id, &reading->error);
    return reading->header != nullptr;
}

static bool find_bookmark(Reading *reading)
{
    g_autoptr(GArray) bookmarks =
        store_load_bookmarks(reading->feed->store, reading->content->prefix_hash, &reading->error);
    Recognition recognition;
    if (!bookmarks || !content_recognise(reading->content, bookmarks, reading->archive_stamp,
                                         &recognition, &reading->error))
        return false;
    reading->may_be_partial = recognition.may_be_partial;
    const Bookmark *found = recognition.bookmark;
    if (found)
        return check_settings(reading, found) && resume_at(reading, found);
    return !recognition.longer || check_settings(reading, recognition.longer);
}

static bool save_stamp(Store *store, void *context, GError **error)
{
    Reading *reading = context;
    reading->bookmark.archive_stamp = reading->archive_stamp;
    return store_save_bookmark(store, &reading->bookmark, reading->request->options->fingerprint,
                               reading->header, error);
}

static bool refuse_without_hits(Reading *reading)
{
    const Batch *rejects = reading->held_back;
    RejectReason reason = commonest_reject(rejects);
    g_set_error(&reading->error, INPUT_ERROR, INPUT_ERROR_REFUSED,
                "has no line that parses as an access log: %s, as in: %s",
                reject_description(reason), rejects->examples[reason]);
    return false;
}

/* A W3C log begins with its header, and a container's with the messages of the server's start. */
static bool excuse_lack_of_hits(Reading *reading)
{
    if (count_rejects(reading->held_back) > 0)
        return refuse_without_hits(reading);
    bool has_just_begun =
        reading->request->role != FEED_IMPORTED && reading->result->read_bytes <= CONTENT_SAMPLE;
    if (reading->held_back->skipped == 0 || reading->header[0] != '\0' || has_just_begun)
        return true;
    g_set_error_literal(&reading->error, INPUT_ERROR, INPUT_ERROR_REFUSED,
                        "holds no access line, only a server's own messages, as an error log does");
    return false;
}

static bool read_content(Reading *reading)
{
    const FeedRequest *request = reading->request;
    if (!find_bookmark(reading))
        return false;
    if (reading->archive_stamp != 0 && reading->archive_stamp == reading->bookmark.archive_stamp)
        return true;
    if (reading->may_be_partial && request->role == FEED_ROTATED && !request->finished) {
        reading->result->waiting = true; /* probably a copy that is still being written */
        return true;
    }

    if (!read_rest(reading))
        return false;
    if (is_stopped(reading))
        return true;
    if (reading->bookmark.id == 0 && !reading->result->known)
        return excuse_lack_of_hits(reading);
    return reading->archive_stamp == 0 || reading->bookmark.id == 0 ||
           store_write(reading->feed->store, STORE_LAZY, save_stamp, reading, &reading->error);
}

/* The stamp spares a restart from decompressing every rotated file to find its end. */
static void take_hints(Reading *reading)
{
    struct stat status;
    if (fstat(reading->request->descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    reading->inode = status.st_ino;
    const int64_t facts[] = {(int64_t)status.st_ino, status.st_size, status.st_mtim.tv_sec,
                             status.st_mtim.tv_nsec};
    if (input_size(reading->content->input) < 0)
        reading->archive_stamp = XXH3_64bits(facts, sizeof facts);
}

bool feed_file(Feed *feed, const FeedRequest *request, FeedResult *result, GError **error)
{
    *result = (FeedResult){};
    g_autoptr(Content) content = content_open(request->descriptor, error);
    if (!content)
        return false;
    Reading reading = {
        .feed = feed, .request = request, .result = result, .content = content, .open_line = -1};
    pipeline_use(feed->pipeline, request->options);
    reading.header = g_strdup("");
    reading.held_back = g_new0(Batch, 1);
    take_hints(&reading);
    bool done = read_content(&reading);
    batch_free(reading.held_back);
    g_free(reading.header);
    if (!done)
        g_propagate_error(error, reading.error);
    return done;
}
