#include "daemon/history/merge.h"

#include <stdlib.h>

#include "daemon/history/twins.h"

/* One stream's hits within a second, in log order. */
typedef struct {
    const SessionHit *hits;
    size_t count;
    uint32_t stream;
    uint32_t partners;
    int lateness; /* -1 when its stream ends in this second, 1 when it begins in it */
} Share;

static int compare_text(const Dictionary *texts, uint32_t a, uint32_t b)
{
    Span left = texts->entries[a], right = texts->entries[b];
    int order = memcmp(left.data, right.data, MIN(left.length, right.length));
    return order ? order : (left.length > right.length) - (left.length < right.length);
}

static int compare_stored_fields(const Names *names, const SessionHit *a, const SessionHit *b)
{
    if (a->request != b->request)
        return compare_text(&names->requests, a->request, b->request);
    if (a->referrer != b->referrer)
        return compare_text(&names->referrers, a->referrer, b->referrer);
    if (a->status != b->status)
        return a->status - b->status;
    return (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

/* The fullest first, since it knows the order best; then by what they hold. Of equal ones, the
 * likeliest to be complete: not cut off in this second, and overlapping most others. */
static int compare_shares(const void *a, const void *b, void *names)
{
    const Share *left = a, *right = b;
    if (left->count != right->count)
        return left->count > right->count ? -1 : 1;
    for (size_t i = 0; i < left->count; i++) {
        int order = compare_stored_fields(names, &left->hits[i], &right->hits[i]);
        if (order != 0)
            return order;
    }
    if (abs(left->lateness) != abs(right->lateness))
        return abs(left->lateness) - abs(right->lateness);
    if (left->partners != right->partners)
        return left->partners > right->partners ? -1 : 1;
    return left->lateness - right->lateness;
}

static size_t rank_shares(const Overlap *overlap, const DayHits *day, const SessionHit *hits,
                          size_t count, Share *shares)
{
    size_t share_count = 0;
    for (size_t i = 0, length; i < count; i += length) {
        length = twins_stream_length(hits + i, count - i);
        const DayStream *stream = &g_array_index(day->streams, DayStream, hits[i].stream);
        int lateness =
            (stream->first_second == hits->second) - (stream->last_second == hits->second);
        shares[share_count++] = (Share){hits + i, length, hits[i].stream,
                                        overlap_partners(overlap, hits[i].stream), lateness};
    }
    qsort_r(shares, share_count, sizeof *shares, compare_shares, (void *)&day->names);
    return share_count;
}

/* `twins` come share after share, with `stream` naming the share. Each share keeps only those
 * beyond what the shares before it, that it overlaps, have kept. */
static void mark_kept(const Overlap *overlap, const SessionHit *twins, size_t count,
                      const Share *shares, bool *kept)
{
    for (size_t i = 0, length; i < count; i += length) {
        length = twins_stream_length(twins + i, count - i);
        size_t known = 0;
        for (size_t j = 0; j < i; j++)
            known +=
                kept[twins[j].position] && overlap_between(overlap, shares[twins[j].stream].stream,
                                                           shares[twins[i].stream].stream);
        for (size_t j = known; j < length; j++)
            kept[twins[i + j].position] = true;
    }
}

/* Room for one second's hits. */
typedef struct {
    Share *shares;
    SessionHit *ranked;
    SessionHit *sorted;
    bool *kept;
} Workspace;

/* `merged` may be `hits` or lie before it. */
static size_t merge_second(const Overlap *overlap, const DayHits *day, const Workspace *work,
                           const SessionHit *hits, size_t count, SessionHit *merged)
{
    size_t share_count = rank_shares(overlap, day, hits, count, work->shares);
    uint32_t rank = 0;
    for (uint32_t share = 0; share < share_count; share++) {
        for (size_t i = 0; i < work->shares[share].count; i++, rank++) {
            work->ranked[rank] = work->sorted[rank] = work->shares[share].hits[i];
            work->sorted[rank].position = rank;
            work->sorted[rank].stream = share;
            work->kept[rank] = false;
        }
    }
    twins_sort(work->sorted, count);
    for (size_t i = 0, length; i < count; i += length) {
        length = twins_length(work->sorted + i, count - i);
        mark_kept(overlap, work->sorted + i, length, work->shares, work->kept);
    }

    /* A file that ends in this second was written before one that begins in it. */
    size_t merged_count = 0;
    for (int lateness = -1; lateness <= 1; lateness++) {
        rank = 0;
        for (size_t share = 0; share < share_count; share++)
            for (size_t i = 0; i < work->shares[share].count; i++, rank++)
                if (work->kept[rank] && work->shares[share].lateness == lateness)
                    merged[merged_count++] = work->ranked[rank];
    }
    return merged_count;
}

size_t merge_streams(const Overlap *overlap, const DayHits *day, SessionHit *hits, size_t count)
{
    Workspace work = {};
    size_t room = 0, merged = 0;
    for (size_t i = 0, length; i < count; i += length) {
        length = twins_second_length(hits + i, count - i);
        if (hits[i].stream == hits[i + length - 1].stream) {
            memmove(hits + merged, hits + i, length * sizeof *hits);
            merged += length;
            continue;
        }
        if (!work.shares || length > room) {
            room = 2 * length;
            work = (Workspace){
                g_renew(Share, work.shares, room), g_renew(SessionHit, work.ranked, room),
                g_renew(SessionHit, work.sorted, room), g_renew(bool, work.kept, room)};
        }
        merged += merge_second(overlap, day, &work, hits + i, length, hits + merged);
    }
    g_free(work.shares);
    g_free(work.ranked);
    g_free(work.sorted);
    g_free(work.kept);
    return merged;
}
