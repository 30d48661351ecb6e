#include "daemon/feed/feed_commit.h"

#include "store/blocks.h"
#include "store/forget.h"
#include "store/streams.h"

/* A server's workers do not all turn to a new file in the same instant. */
constexpr int ROTATION_SLACK_SECONDS = 1;

static TimeRange time_span(const EncodedBlock *block)
{
    const GArray *ranges = block->ranges;
    return (TimeRange){g_array_index(ranges, TimeRange, 0).first,
                       g_array_index(ranges, TimeRange, ranges->len - 1).last};
}

/* Within a stream every hit counts, so hits enter one only where they cannot repeat its other
 * files. In a stream of their own, the roll-up decides by evidence. */
static bool may_enter(const FeedCommit *commit, const Stream *stream)
{
    bool is_own = stream->id == commit->before->stream;
    if (is_own && (!stream->joined || commit->same_file))
        return true;
    return commit->may_join &&
           time_span(commit->batch->block).first >= stream->newest_hit - ROTATION_SLACK_SECONDS;
}

static bool choose_stream(Store *store, FeedCommit *commit, int64_t source, GError **error)
{
    int64_t own = commit->before->id != 0 ? commit->before->stream : 0;
    if (own != 0 && !commit->batch->block)
        return true;

    Stream stream;
    if (!(own != 0 ? store_load_stream(store, own, &stream, error)
                   : store_load_newest_stream(store, source, &stream, error)))
        return false;
    if (stream.id == 0 || !may_enter(commit, &stream))
        return store_add_stream(store, source, &commit->after.stream, error);
    commit->after.stream = stream.id;
    return own != 0 || store_mark_joined(store, stream.id, error);
}

static bool keep_bookmark(Store *store, const FeedCommit *commit, GError **error)
{
    Bookmark kept = *commit->before;
    kept.id = 0;
    kept.superseded = true;
    kept.open_outcome[0] = '\0';
    return store_save_bookmark(store, &kept, commit->parse_settings, commit->header_before, error);
}

static bool take_back_open_line(Store *store, const Bookmark *bookmark, GError **error)
{
    if (g_str_equal(bookmark->open_outcome, OUTCOME_PARSED) &&
        !store_drop_last_hit(store, bookmark->stream, error))
        return false;
    return store_count_lines(store, bookmark->stream, bookmark->open_outcome, -1, nullptr, error);
}

static bool count_lines(Store *store, int64_t stream, const Batch *batch, GError **error)
{
    if (!batch)
        return true;
    for (RejectReason reason = 0; reason < REJECT_REASON_COUNT; reason++)
        if (!store_count_lines(store, stream, reject_name(reason), batch->rejected[reason],
                               batch->examples[reason], error))
            return false;
    return store_count_lines(store, stream, OUTCOME_SKIPPED, batch->skipped, nullptr, error) &&
           store_count_lines(store, stream, OUTCOME_PARSED, batch->parsed, nullptr, error);
}

static bool note_progress(Store *store, int64_t source, const Batch *batch, int64_t now,
                          int64_t unread_bytes, GError **error)
{
    bool has_two_formats = g_strcmp0(batch->first_format, batch->format) != 0;
    SourceProgress progress = {
        .format = batch->format,
        .other_format = has_two_formats ? batch->first_format : nullptr,
        .newest_hit = batch->block ? time_span(batch->block).last : 0,
        .read_at = now,
        .unread_bytes = unread_bytes,
    };
    return store_note_progress(store, source, &progress, error);
}

static bool add_batch(Store *store, int64_t stream, const Batch *batch, GError **error)
{
    return (!batch->block || store_add_block(store, stream, batch->block, error)) &&
           count_lines(store, stream, batch, error) &&
           (!batch->block || store_reject_expired(store, stream, batch->block, error));
}

bool feed_commit_batch(Store *store, int64_t source, int64_t stream, const Batch *batch,
                       int64_t now, GError **error)
{
    return add_batch(store, stream, batch, error) &&
           note_progress(store, source, batch, now, 0, error);
}

static bool write_commit(Store *store, void *context, GError **error)
{
    FeedCommit *commit = context;
    int64_t source;
    return store_find_source(store, commit->request->source, &source, error) &&
           (!commit->keep_before || keep_bookmark(store, commit, error)) &&
           (!commit->replaces_open_line || take_back_open_line(store, commit->before, error)) &&
           choose_stream(store, commit, source, error) &&
           store_save_bookmark(store, &commit->after, commit->parse_settings, commit->header_after,
                               error) &&
           (!commit->batch->block || store_close_other_lines(store, &commit->after, error)) &&
           count_lines(store, commit->after.stream, commit->held_back, error) &&
           add_batch(store, commit->after.stream, commit->batch, error) &&
           note_progress(store, source, commit->batch, commit->request->now, commit->unread_bytes,
                         error);
}

bool feed_commit(Store *writer, FeedCommit *commit, GError **error)
{
    return store_write(writer, STORE_LAZY, write_commit, commit, error);
}
