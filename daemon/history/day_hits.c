#include "daemon/history/day_hits.h"

#include <stdlib.h>

/* A partition costs about 40 bytes a hit, and 100 more where every URL is new. */
constexpr unsigned PARTITION_HITS = CENSUS_CROWD;

/* Each partition decodes all of the day's blocks, so more would make the time grow as the square
 * of the hits. With this many, one takes about twice the memory of those blocks. */
constexpr unsigned MOST_PARTITIONS = 4;

/* Past this many, the names of earlier days are forgotten. */
constexpr unsigned KEPT_NAMES = 1 << 17;

/* The next day usually needs a block or two of this one. */
constexpr int KEPT_BLOCKS = 4;

/* Up to this many hits are worth a second array to be grouped in. */
constexpr unsigned SPARE_HITS = 1 << 19;

/* Sorting by insertion pays while a visitor's hits are this near their places, on average. */
constexpr int NEAR_PLACES = 8;

constexpr uint32_t UNSEEN = UINT32_MAX;

/* A decoded block, and the reader's numbers for its dictionary entries, found at first use. */
typedef struct {
    GBytes *data;
    Block *block;
    uint32_t *agents;
    uint32_t *requests;
    uint32_t *referrers;
} OpenBlock;

typedef struct {
    uint32_t number, count;
} Partition;

static uint32_t *new_unseen(size_t count)
{
    return memset(g_new(uint32_t, count + 1), 0xff, count * sizeof(uint32_t));
}

static void close_block(void *pointer)
{
    OpenBlock *open = pointer;
    g_bytes_unref(open->data);
    block_free(open->block);
    g_free(open->agents);
    g_free(open->requests);
    g_free(open->referrers);
    g_free(open);
}

static OpenBlock *open_block(DayHits *day, const StoredBlock *stored, GError **error)
{
    for (guint i = 0; i < day->open_blocks->len; i++) {
        OpenBlock *open = day->open_blocks->pdata[i];
        if (open->data == stored->data || (stored->data && g_bytes_equal(open->data, stored->data)))
            return open;
    }
    Block *block = block_decode(stored->data, error);
    if (!block)
        return nullptr;
    if (day->open_blocks->len == KEPT_BLOCKS)
        g_ptr_array_remove_index(day->open_blocks, 0);
    OpenBlock *open = g_new(OpenBlock, 1);
    *open = (OpenBlock){g_bytes_ref(stored->data), block, new_unseen(block->agent_count),
                        new_unseen(block->request_count), new_unseen(block->referrer_count)};
    g_ptr_array_add(day->open_blocks, open);
    return open;
}

void day_hits_init(DayHits *day, const HistoryOptions *options)
{
    *day = (DayHits){.streams = g_array_new(false, false, sizeof(DayStream)),
                     .visitors = g_array_new(false, false, sizeof(DayVisitor)),
                     .open_blocks = g_ptr_array_new_with_free_func(close_block)};
    names_init(&day->names, options, nullptr);
    id_map_init(&day->hashes);
}

void day_hits_destroy(DayHits *day)
{
    names_destroy(&day->names);
    id_map_destroy(&day->hashes);
    g_array_unref(day->streams);
    g_array_unref(day->visitors);
    g_ptr_array_unref(day->open_blocks);
    g_free(day->hits);
    g_free(day->spare);
    census_free(day->crowd);
    g_free(day->owners);
}

static void forget_names(DayHits *day)
{
    const HistoryOptions *options = day->names.options;
    names_destroy(&day->names);
    names_init(&day->names, options, day->crowd);
    g_ptr_array_set_size(day->open_blocks, 0);
}

/* Counts the day's hits by request, or by page. nullptr with an error for a damaged block. */
static Census *take_census(DayHits *day, const GArray *blocks, TimeRange range, bool by_page,
                           GError **error)
{
    Census *census = census_new();
    for (guint i = 0; i < blocks->len; i++) {
        g_autoptr(Block) block = block_decode(g_array_index(blocks, StoredBlock, i).data, error);
        if (!block) {
            census_free(census);
            return nullptr;
        }
        g_autofree uint32_t *hits = g_new0(uint32_t, block->request_count);
        for (uint32_t row = 0; row < block->hit_count; row++)
            hits[block->request[row]] +=
                block->time[row] >= range.first && block->time[row] <= range.last;
        for (uint32_t r = 0; r < block->request_count; r++) {
            Span request = block->requests[r];
            census_add(census,
                       by_page ? names_page_id(&day->names, request)
                               : XXH3_64bits(request.data, request.length),
                       hits[r]);
        }
    }
    return census;
}

bool day_hits_begin(DayHits *day, const GArray *blocks, TimeRange range, uint32_t *partitions,
                    GError **error)
{
    uint64_t hits = 0;
    for (guint i = 0; i < blocks->len; i++)
        hits += g_array_index(blocks, StoredBlock, i).hit_count;
    *partitions = (uint32_t)MIN(hits / PARTITION_HITS + 1, MOST_PARTITIONS);

    bool was_crowded = day->crowd != nullptr, crowded = false;
    g_clear_pointer(&day->crowd, census_free);
    if (hits > CENSUS_CROWD) {
        Census *requests = take_census(day, blocks, range, false, error);
        if (!requests)
            return false;
        crowded = census_finish(requests);
        census_free(requests);
    }
    if (crowded && (day->crowd = take_census(day, blocks, range, true, error)))
        census_finish(day->crowd);
    if (crowded || was_crowded)
        forget_names(day);
    return !crowded || day->crowd;
}

static void reserve(DayHits *day, size_t more)
{
    if (day->count + more < day->capacity)
        return;
    day->capacity = (day->count + more) * 9 / 8 + 1;
    day->hits = g_renew(SessionHit, day->hits, day->capacity);
    day->owners = g_renew(uint32_t, day->owners, day->capacity);
    day->spare = g_renew(SessionHit, day->spare, day->capacity <= SPARE_HITS ? day->capacity : 0);
}

static uint32_t add_visitor(DayHits *day, OpenBlock *open, const Visitor *visitor)
{
    uint32_t number = id_map_intern(&day->hashes, visitor->hash);
    if (number == day->visitors->len) {
        uint32_t *agent = &open->agents[visitor->agent];
        if (*agent == UNSEEN)
            *agent = names_add_agent(&day->names, open->block->agents[visitor->agent]);
        DayVisitor added = {visitor->network, *agent, 0};
        g_array_append_val(day->visitors, added);
    }
    return number;
}

static uint32_t request_at(DayHits *day, const OpenBlock *open, uint32_t row)
{
    uint32_t entry = open->block->request[row];
    if (G_UNLIKELY(open->requests[entry] == UNSEEN))
        open->requests[entry] = names_add_request(&day->names, open->block->requests[entry]);
    return open->requests[entry];
}

static uint32_t referrer_at(DayHits *day, const OpenBlock *open, uint32_t row)
{
    uint32_t entry = open->block->referrer[row];
    if (G_UNLIKELY(open->referrers[entry] == UNSEEN))
        open->referrers[entry] = names_add_referrer(&day->names, open->block->referrers[entry]);
    return open->referrers[entry];
}

/* Lists the rows that lie in `range`, and adds them to what the stream holds of the day. */
static uint32_t find_rows(const Block *block, TimeRange range, DayStream *stream, uint32_t *rows)
{
    uint32_t count = 0, first = stream->first_second, last = stream->last_second;
    for (uint32_t row = 0; row < block->hit_count; row++) {
        uint64_t second = (uint64_t)(block->time[row] - range.first);
        if (second > (uint64_t)(range.last - range.first))
            continue;
        rows[count++] = row;
        first = MIN(first, (uint32_t)second);
        last = MAX(last, (uint32_t)second);
    }
    stream->first_second = first;
    stream->last_second = last;
    stream->end_position += count;
    return count;
}

/* The day's number for each of the block's visitors that has one of `rows` and falls in the
 * partition; UNSEEN for the others. */
static uint32_t *add_visitors(DayHits *day, OpenBlock *open, const uint32_t *rows, uint32_t count,
                              Partition partition)
{
    const Block *block = open->block;
    g_autofree uint32_t *hits = g_new0(uint32_t, block->visitor_count);
    for (uint32_t i = 0; i < count; i++)
        hits[block->visitor[rows[i]]]++;
    uint32_t *numbers = new_unseen(block->visitor_count);
    for (uint32_t i = 0; i < block->visitor_count; i++) {
        const Visitor *visitor = &block->visitors[i];
        if (hits[i] == 0 || ((visitor->hash >> 32) * partition.count) >> 32 != partition.number)
            continue;
        numbers[i] = add_visitor(day, open, visitor);
        g_array_index(day->visitors, DayVisitor, numbers[i]).end += hits[i];
    }
    return numbers;
}

static void add_block(DayHits *day, OpenBlock *open, TimeRange range, Partition partition)
{
    const Block *block = open->block;
    uint32_t stream_number = day->streams->len - 1;
    DayStream *stream = &g_array_index(day->streams, DayStream, stream_number);
    uint32_t first_position = stream->end_position;
    g_autofree uint32_t *rows = g_new(uint32_t, block->hit_count);
    uint32_t count = find_rows(block, range, stream, rows);
    g_autofree uint32_t *visitors = add_visitors(day, open, rows, count, partition);

    reserve(day, count);
    SessionHit *hit = day->hits + day->count;
    uint32_t *owner = day->owners + day->count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = rows[i], visitor = visitors[block->visitor[row]];
        if (visitor == UNSEEN)
            continue;
        uint32_t request = request_at(day, open, row), referrer = referrer_at(day, open, row);
        const Request *described = &g_array_index(day->names.described, Request, request);
        *owner++ = visitor;
        *hit++ = (SessionHit){.bytes = block->bytes[row],
                              .second = (uint32_t)(block->time[row] - range.first),
                              .position = first_position + i,
                              .request = request,
                              .referrer = referrer,
                              .stream = stream_number,
                              .status = block->status[row],
                              .page_view = request_is_page_view(described, block->status[row])};
    }
    day->count = (size_t)(hit - day->hits);
}

static void begin_stream(DayHits *day, const StoredBlock *stored)
{
    guint count = day->streams->len;
    uint32_t position = count ? g_array_index(day->streams, DayStream, count - 1).end_position : 0;
    DayStream stream = {stored->stream_span, UINT32_MAX, 0, position, position};
    g_array_append_val(day->streams, stream);
}

static int compare_times(const void *a, const void *b)
{
    const SessionHit *left = a, *right = b;
    if (left->second != right->second)
        return left->second < right->second ? -1 : 1;
    return (left->position > right->position) - (left->position < right->position);
}

/* They come by position. A server logs a hit when it ends, so many are a little late. */
static void sort_by_time(SessionHit *hits, size_t count)
{
    size_t moves = 0;
    for (size_t i = 1; i < count; i++) {
        if (hits[i].second >= hits[i - 1].second)
            continue;
        SessionHit late = hits[i];
        size_t place = i;
        for (; place > 0 && hits[place - 1].second > late.second; place--)
            hits[place] = hits[place - 1];
        hits[place] = late;
        moves += i - place;
        if (moves > NEAR_PLACES * count) {
            qsort(hits, count, sizeof *hits, compare_times);
            return;
        }
    }
}

static void copy_to_places(DayHits *day, const uint32_t *places)
{
    SessionHit *from = day->hits, *to = day->spare;
    for (size_t i = 0, count = day->count; i < count; i++)
        to[places[i]] = from[i];
    day->hits = to;
    day->spare = from;
}

/* In place: one visitor with millions of hits cannot be partitioned. Each swap settles one hit, and
 * each round most that are left. Following a cycle instead would wait for memory at every step. */
static void move_to_places(SessionHit *hits, uint32_t *places, size_t count)
{
    for (bool moved = true; moved;) {
        moved = false;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t place = places[i];
            if (place == i)
                continue;
            SessionHit displaced = hits[place];
            hits[place] = hits[i];
            hits[i] = displaced;
            places[i] = places[place];
            places[place] = place;
            moved = true;
        }
    }
}

/* A counting sort: each visitor's `end` comes in as its number of hits. */
static void group_by_visitor(DayHits *day)
{
    DayVisitor *visitors = (DayVisitor *)day->visitors->data;
    uint32_t start = 0;
    for (guint i = 0; i < day->visitors->len; i++) {
        uint32_t count = visitors[i].end;
        visitors[i].end = start;
        start += count;
    }
    for (size_t i = 0; i < day->count; i++)
        day->owners[i] = visitors[day->owners[i]].end++;
    if (day->spare)
        copy_to_places(day, day->owners);
    else
        move_to_places(day->hits, day->owners, day->count);
    for (guint i = 0; i < day->visitors->len; i++) {
        size_t count;
        SessionHit *hits = day_hits_of(day, i, &count);
        sort_by_time(hits, count);
    }
}

static void empty(DayHits *day)
{
    if (names_count(&day->names) > KEPT_NAMES)
        forget_names(day);
    g_array_set_size(day->streams, 0);
    g_array_set_size(day->visitors, 0);
    id_map_clear(&day->hashes);
    day->count = 0;
}

bool day_hits_load(DayHits *day, const GArray *blocks, TimeRange range, uint32_t partition,
                   uint32_t partitions, GError **error)
{
    empty(day);
    for (guint i = 0; i < blocks->len; i++) {
        const StoredBlock *stored = &g_array_index(blocks, StoredBlock, i);
        OpenBlock *open = open_block(day, stored, error);
        if (!open)
            return false;
        if (i == 0 || stored->stream != stored[-1].stream)
            begin_stream(day, stored);
        add_block(day, open, range, (Partition){partition, partitions});
    }
    group_by_visitor(day);
    return true;
}

SessionHit *day_hits_of(const DayHits *day, uint32_t visitor, size_t *count)
{
    const DayVisitor *visitors = (const DayVisitor *)day->visitors->data;
    uint32_t start = visitor ? visitors[visitor - 1].end : 0;
    *count = visitors[visitor].end - start;
    return day->hits + start;
}
