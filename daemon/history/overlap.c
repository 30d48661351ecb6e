#include "daemon/history/overlap.h"

#include <stdlib.h>

#include "daemon/history/twins.h"

/* Of one stream's hits, over the seconds that both span, this share must have a twin... */
constexpr int TWIN_PERCENT = 95;

/* ...and this share of its visitors' first hits. Else two quiet servers would pass for copies
 * because their balancer's health checks outnumber their visitors. */
constexpr int OPENER_PERCENT = 75;

/* Seconds, sorted when first needed. */
typedef struct {
    GArray *seconds;
    bool sorted;
} Timeline;

typedef struct {
    DayStream day;
    Timeline hits;
    Timeline openers;      /* each visitor's first hit */
    uint64_t last_visitor; /* that had a hit here */
    uint32_t last_opener;  /* that visitor's first position here */
    uint32_t partners;     /* how many streams it overlaps */
} Stream;

/* Where the twins of a pair lie in one of its streams. */
typedef struct {
    uint32_t stream;
    uint32_t openers;
    uint32_t tail_start; /* the position of the first, taking the last of equal hits */
    uint32_t head_end;   /* the position after the last, taking the first of equal hits */
} Side;

typedef struct {
    Side sides[2];
    uint64_t twins;
    uint32_t first_second, last_second; /* of the twins */
    bool overlapping;
} Pair;

struct Overlap {
    Stream *streams;
    uint32_t stream_count;
    uint64_t visitors;
    IdMap pair_numbers;
    GArray *pairs; /* those with twins */
    GArray *scratch;
};

static int compare_seconds(const void *a, const void *b)
{
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

static Timeline timeline_new()
{
    return (Timeline){g_array_new(false, false, sizeof(uint32_t)), false};
}

static uint32_t count_before(Timeline *timeline, uint32_t second)
{
    if (!timeline->sorted)
        g_array_sort(timeline->seconds, compare_seconds);
    timeline->sorted = true;
    uint32_t low = 0, high = timeline->seconds->len;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (g_array_index(timeline->seconds, uint32_t, middle) < second)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int compare_starts(const void *a, const void *b)
{
    return compare_seconds(&((const DayStream *)a)->first_second,
                           &((const DayStream *)b)->first_second);
}

static bool any_two_meet(const GArray *streams)
{
    g_autoptr(GArray) sorted = g_array_copy((GArray *)streams);
    g_array_sort(sorted, compare_starts);
    for (guint i = 1; i < sorted->len; i++)
        if (g_array_index(sorted, DayStream, i).first_second <=
            g_array_index(sorted, DayStream, i - 1).last_second)
            return true;
    return false;
}

Overlap *overlap_new(const GArray *streams)
{
    if (streams->len < 2 || !any_two_meet(streams))
        return nullptr;
    Overlap *overlap = g_new(Overlap, 1);
    *overlap = (Overlap){.streams = g_new(Stream, streams->len),
                         .stream_count = streams->len,
                         .pairs = g_array_new(false, false, sizeof(Pair)),
                         .scratch = g_array_new(false, false, sizeof(SessionHit))};
    id_map_init(&overlap->pair_numbers);
    for (guint i = 0; i < streams->len; i++)
        overlap->streams[i] = (Stream){.day = g_array_index(streams, DayStream, i),
                                       .hits = timeline_new(),
                                       .openers = timeline_new()};
    return overlap;
}

void overlap_free(Overlap *overlap)
{
    for (uint32_t i = 0; i < overlap->stream_count; i++) {
        g_array_unref(overlap->streams[i].hits.seconds);
        g_array_unref(overlap->streams[i].openers.seconds);
    }
    g_free(overlap->streams);
    id_map_destroy(&overlap->pair_numbers);
    g_array_unref(overlap->pairs);
    g_array_unref(overlap->scratch);
    g_free(overlap);
}

static uint64_t pair_id(uint32_t a, uint32_t b)
{
    return (uint64_t)MIN(a, b) << 32 | MAX(a, b);
}

static Pair *pair_of(Overlap *overlap, uint32_t first, uint32_t second)
{
    uint32_t number = id_map_intern(&overlap->pair_numbers, pair_id(first, second));
    if (number == overlap->pairs->len) {
        Pair pair = {.sides = {{.stream = first, .tail_start = UINT32_MAX},
                               {.stream = second, .tail_start = UINT32_MAX}},
                     .first_second = UINT32_MAX};
        g_array_append_val(overlap->pairs, pair);
    }
    return &g_array_index(overlap->pairs, Pair, number);
}

static void note_side(const Overlap *overlap, Side *side, const SessionHit *equal, size_t count,
                      size_t twins)
{
    side->openers += equal[0].position == overlap->streams[side->stream].last_opener;
    side->tail_start = MIN(side->tail_start, equal[count - twins].position);
    side->head_end = MAX(side->head_end, equal[twins - 1].position + 1);
}

/* `hits` are all twins, stream after stream. */
static void note_twins(Overlap *overlap, const SessionHit *hits, size_t count)
{
    const SessionHit *end = hits + count;
    for (size_t own = 0; hits < end; hits += own) {
        own = twins_stream_length(hits, (size_t)(end - hits));
        size_t others;
        for (const SessionHit *other = hits + own; other < end; other += others) {
            others = twins_stream_length(other, (size_t)(end - other));
            size_t twins = MIN(own, others);
            Pair *pair = pair_of(overlap, hits->stream, other->stream);
            pair->twins += twins;
            pair->first_second = MIN(pair->first_second, hits->second);
            pair->last_second = MAX(pair->last_second, hits->second);
            note_side(overlap, &pair->sides[0], hits, own, twins);
            note_side(overlap, &pair->sides[1], other, others, twins);
        }
    }
}

static void note_second(Overlap *overlap, const SessionHit *hits, size_t count)
{
    g_array_append_vals(g_array_set_size(overlap->scratch, 0), hits, (guint)count);
    SessionHit *sorted = (SessionHit *)overlap->scratch->data;
    twins_sort(sorted, count);
    for (size_t i = 0, length; i < count; i += length) {
        length = twins_length(sorted + i, count - i);
        note_twins(overlap, sorted + i, length);
    }
}

void overlap_observe(Overlap *overlap, const SessionHit *hits, size_t count)
{
    overlap->visitors++;
    for (size_t i = 0; i < count; i++) {
        Stream *stream = &overlap->streams[hits[i].stream];
        g_array_append_val(stream->hits.seconds, hits[i].second);
        if (stream->last_visitor != overlap->visitors) {
            stream->last_visitor = overlap->visitors;
            stream->last_opener = hits[i].position;
            g_array_append_val(stream->openers.seconds, hits[i].second);
        }
    }
    for (size_t i = 0, length; i < count; i += length) {
        length = twins_second_length(hits + i, count - i);
        if (hits[i].stream != hits[i + length - 1].stream)
            note_second(overlap, hits + i, length);
    }
}

static uint64_t count_within(Timeline *timeline, const DayStream *own, const DayStream *other)
{
    if (other->first_second <= own->first_second && own->last_second <= other->last_second)
        return timeline->seconds->len;
    return count_before(timeline, other->last_second + 1) -
           count_before(timeline, other->first_second);
}

/* Whether one side's hits are nearly all in the other, over the seconds that both span. */
static bool is_contained(Overlap *overlap, const Pair *pair, int side)
{
    Stream *own = &overlap->streams[pair->sides[side].stream];
    const DayStream *other = &overlap->streams[pair->sides[!side].stream].day;
    return 100 * pair->twins >= TWIN_PERCENT * count_within(&own->hits, &own->day, other) &&
           100 * (uint64_t)pair->sides[side].openers >=
               OPENER_PERCENT * count_within(&own->openers, &own->day, other);
}

/* Whether the twins are exactly the last lines of one side and the first of the other. A few
 * shared lines fail the test above, since each stream holds only part of a second at its end. */
static bool is_seam(const Overlap *overlap, const Pair *pair, int side)
{
    const Side *ending = &pair->sides[side], *beginning = &pair->sides[!side];
    return overlap->streams[ending->stream].day.end_position - ending->tail_start == pair->twins &&
           beginning->head_end - overlap->streams[beginning->stream].day.first_position ==
               pair->twins;
}

/* As rotated files do: one ends in the second where the other begins, and each holds more. */
static bool only_touch(TimeRange a, TimeRange b)
{
    return a.first < a.last && b.first < b.last && (a.last == b.first || b.last == a.first);
}

static bool is_overlapping(Overlap *overlap, const Pair *pair)
{
    const DayStream *a = &overlap->streams[pair->sides[0].stream].day;
    const DayStream *b = &overlap->streams[pair->sides[1].stream].day;
    /* Twins in a single second may well be real repeats, unless it is all that a stream holds. */
    if (pair->first_second == pair->last_second &&
        (only_touch(a->whole, b->whole) ||
         (a->first_second < a->last_second && b->first_second < b->last_second)))
        return false;
    return is_seam(overlap, pair, 0) || is_seam(overlap, pair, 1) ||
           is_contained(overlap, pair, 0) || is_contained(overlap, pair, 1);
}

void overlap_decide(Overlap *overlap)
{
    for (guint i = 0; i < overlap->pairs->len; i++) {
        Pair *pair = &g_array_index(overlap->pairs, Pair, i);
        pair->overlapping = is_overlapping(overlap, pair);
        overlap->streams[pair->sides[0].stream].partners += pair->overlapping;
        overlap->streams[pair->sides[1].stream].partners += pair->overlapping;
    }
}

bool overlap_between(const Overlap *overlap, uint32_t a, uint32_t b)
{
    uint32_t number = id_map_find(&overlap->pair_numbers, pair_id(a, b));
    return number != ID_MAP_ABSENT && g_array_index(overlap->pairs, Pair, number).overlapping;
}

uint32_t overlap_partners(const Overlap *overlap, uint32_t stream)
{
    return overlap->streams[stream].partners;
}
