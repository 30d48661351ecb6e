/* Each column holds the difference from a guess, so that the usual hit is mostly zeros: the time
 * of the hit before, a visitor not seen yet, the status and size that the request had last. */
#include "store/block.h"

#include "store/block_encode.h"
#include "store/day.h"

constexpr int LAYOUT_VERSION = 1;

static uint64_t zigzag(int64_t value)
{
    return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

static uint64_t unzigzag(uint64_t value)
{
    return (value >> 1) ^ (0 - (value & 1));
}

static int compare_ranges(const void *a, const void *b)
{
    const TimeRange *left = a, *right = b;
    return (left->first > right->first) - (left->first < right->first);
}

/* Sorts the ranges, and joins those of one UTC day. */
static void join_ranges(GArray *ranges)
{
    g_array_sort(ranges, compare_ranges);
    TimeRange *range = (TimeRange *)ranges->data;
    guint last = 0;
    for (guint i = 1; i < ranges->len; i++) {
        if (range[i].first / SECONDS_PER_DAY == range[last].first / SECONDS_PER_DAY)
            range[last].last = MAX(range[last].last, range[i].last);
        else
            range[++last] = range[i];
    }
    g_array_set_size(ranges, last + 1);
}

static GArray *time_ranges(const Block *block)
{
    GArray *ranges = g_array_new(false, false, sizeof(TimeRange));
    const int64_t *time = block->time, *end = time + block->hit_count;
    while (time < end) {
        int64_t midnight = *time - *time % SECONDS_PER_DAY;
        TimeRange range = {*time, *time};
        for (; time < end && (uint64_t)(*time - midnight) < SECONDS_PER_DAY; time++) {
            range.first = MIN(range.first, *time);
            range.last = MAX(range.last, *time);
        }
        g_array_append_val(ranges, range);
    }
    join_ranges(ranges);
    return ranges;
}

static void pack_visitors(Packer *packer, const Block *block, uint64_t *column)
{
    size_t count = block->visitor_count;
    for (size_t i = 0; i < count; i++)
        column[i] = block->visitors[i].hash;
    packer_add_column64(packer, column, count);
    /* With the family rotated to the low end, IPv4 networks need four planes and not eight. */
    for (size_t i = 0; i < count; i++)
        column[i] = block->visitors[i].network << 8 | block->visitors[i].network >> 56;
    packer_add_column64(packer, column, count);
    for (size_t i = 0; i < count; i++)
        column[i] = block->visitors[i].agent;
    packer_add_column64(packer, column, count);
}

static void unpack_visitors(Unpacker *unpacker, Block *block)
{
    size_t count = block->visitor_count;
    g_autofree uint64_t *hashes = unpacker_column64(unpacker, count);
    g_autofree uint64_t *networks = unpacker_column64(unpacker, count);
    g_autofree uint32_t *agents = unpacker_indexes(unpacker, count, block->agent_count);
    block->visitors = g_new(Visitor, count);
    for (size_t i = 0; i < count; i++)
        block->visitors[i] = (Visitor){hashes[i], networks[i] >> 8 | networks[i] << 56, agents[i]};
}

static void pack_times(Packer *packer, const Block *block, uint64_t *column)
{
    packer_add_number(packer, (uint64_t)block->time[0]);
    column[0] = 0;
    for (size_t i = 1; i < block->hit_count; i++)
        column[i] = zigzag(block->time[i] - block->time[i - 1]);
    packer_add_column64(packer, column, block->hit_count);
}

static void unpack_times(Unpacker *unpacker, Block *block)
{
    uint64_t time = unpacker_number(unpacker);
    uint64_t *column = unpacker_column64(unpacker, block->hit_count);
    uint64_t latest = 0;
    for (size_t i = 0; i < block->hit_count; i++) {
        time += unzigzag(column[i]);
        column[i] = time;
        latest = MAX(latest, time);
    }
    unpacker->damaged |= latest >= HIT_TIME_LIMIT;
    block->time = (int64_t *)column;
}

/* Visitors are numbered as they first appear, so a hit says how far back its own was new. */
static void pack_hit_visitors(Packer *packer, const Block *block, uint32_t *column)
{
    uint32_t seen = 0;
    for (size_t i = 0; i < block->hit_count; i++) {
        column[i] = seen - block->visitor[i];
        seen = MAX(seen, block->visitor[i] + 1);
    }
    packer_add_column32(packer, column, block->hit_count);
}

static void unpack_hit_visitors(Unpacker *unpacker, Block *block)
{
    uint32_t *column = unpacker_column32(unpacker, block->hit_count);
    uint32_t seen = 0;
    bool beyond = false;
    for (size_t i = 0; i < block->hit_count; i++) {
        column[i] = seen - column[i];
        beyond |= column[i] >= block->visitor_count;
        seen = MAX(seen, column[i] + 1);
    }
    unpacker->damaged |= beyond;
    block->visitor = column;
}

typedef struct {
    uint64_t bytes;
    uint32_t status;
} Answer;

static void pack_answers(Packer *packer, const Block *block, uint32_t *status, uint64_t *bytes)
{
    g_autofree Answer *answers = g_new0(Answer, block->request_count);
    for (size_t i = 0; i < block->hit_count; i++) {
        Answer *last = &answers[block->request[i]];
        status[i] = block->status[i] ^ last->status;
        bytes[i] = block->bytes[i] ^ last->bytes;
        *last = (Answer){block->bytes[i], block->status[i]};
    }
    packer_add_column32(packer, status, block->hit_count);
    packer_add_column64(packer, bytes, block->hit_count);
}

static void unpack_answers(Unpacker *unpacker, Block *block)
{
    g_autofree uint32_t *status = unpacker_column32(unpacker, block->hit_count);
    block->bytes = unpacker_column64(unpacker, block->hit_count);
    if (unpacker->damaged)
        return;
    block->status = g_new(uint16_t, block->hit_count);
    g_autofree Answer *answers = g_new0(Answer, block->request_count);
    for (size_t i = 0; i < block->hit_count; i++) {
        Answer *last = &answers[block->request[i]];
        *last = (Answer){block->bytes[i] ^ last->bytes, status[i] ^ last->status};
        block->bytes[i] = last->bytes;
        block->status[i] = (uint16_t)last->status;
    }
}

static void pack_dictionary(Packer *packer, const Span *texts, uint32_t count)
{
    packer_add_number(packer, count);
    packer_add_texts(packer, texts, count);
}

static Span *unpack_dictionary(Unpacker *unpacker, uint32_t *count)
{
    *count = unpacker_count(unpacker);
    return unpacker_texts(unpacker, *count);
}

EncodedBlock *block_encode(const Block *block, Packer *packer)
{
    g_autofree uint64_t *wide = g_new(uint64_t, MAX(block->hit_count, block->visitor_count));
    g_autofree uint32_t *narrow = g_new(uint32_t, block->hit_count);
    packer_add_number(packer, LAYOUT_VERSION);
    pack_dictionary(packer, block->agents, block->agent_count);
    pack_dictionary(packer, block->requests, block->request_count);
    pack_dictionary(packer, block->referrers, block->referrer_count);
    packer_add_number(packer, block->visitor_count);
    pack_visitors(packer, block, wide);

    packer_add_number(packer, block->hit_count);
    pack_times(packer, block, wide);
    pack_hit_visitors(packer, block, narrow);
    packer_add_column32(packer, block->request, block->hit_count);
    packer_add_column32(packer, block->referrer, block->hit_count);
    pack_answers(packer, block, narrow, wide);

    EncodedBlock *encoded = g_new(EncodedBlock, 1);
    *encoded = (EncodedBlock){packer_finish(packer), block->hit_count, time_ranges(block)};
    return encoded;
}

Block *block_decode(GBytes *data, GError **error)
{
    g_autoptr(Block) block = g_new0(Block, 1);
    Unpacker unpacker;
    unpacker_open(&unpacker, data);
    if (unpacker_number(&unpacker) != LAYOUT_VERSION)
        unpacker.damaged = true;
    block->agents = unpack_dictionary(&unpacker, &block->agent_count);
    block->requests = unpack_dictionary(&unpacker, &block->request_count);
    block->referrers = unpack_dictionary(&unpacker, &block->referrer_count);
    block->visitor_count = unpacker_count(&unpacker);
    unpack_visitors(&unpacker, block);

    block->hit_count = unpacker_count(&unpacker);
    unpacker.damaged |= block->hit_count == 0;
    unpack_times(&unpacker, block);
    unpack_hit_visitors(&unpacker, block);
    block->request = unpacker_indexes(&unpacker, block->hit_count, block->request_count);
    block->referrer = unpacker_indexes(&unpacker, block->hit_count, block->referrer_count);
    unpack_answers(&unpacker, block);
    return unpacker_close(&unpacker, "hits", &block->text, error) ? g_steal_pointer(&block)
                                                                  : nullptr;
}

void block_move_hit(Block *block, uint32_t from, uint32_t to)
{
    block->time[to] = block->time[from];
    block->bytes[to] = block->bytes[from];
    block->visitor[to] = block->visitor[from];
    block->request[to] = block->request[from];
    block->referrer[to] = block->referrer[from];
    block->status[to] = block->status[from];
}

void block_free(Block *block)
{
    g_free(block->visitors);
    g_free(block->agents);
    g_free(block->requests);
    g_free(block->referrers);
    g_free(block->time);
    g_free(block->bytes);
    g_free(block->visitor);
    g_free(block->request);
    g_free(block->referrer);
    g_free(block->status);
    g_free(block->text);
    g_free(block);
}

void encoded_block_free(EncodedBlock *block)
{
    if (!block)
        return;
    g_bytes_unref(block->data);
    g_array_unref(block->ranges);
    g_free(block);
}
