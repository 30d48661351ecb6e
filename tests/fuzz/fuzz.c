#include "tests/fuzz/fuzz.h"

#include "daemon/ingest/mask.h"
#include "daemon/settings/config.h"

static Span cut_line(Span *rest)
{
    const char *newline = memchr(rest->data, '\n', rest->length);
    Span line = {rest->data, newline ? (size_t)(newline + 1 - rest->data) : rest->length};
    *rest = (Span){rest->data + line.length, rest->length - line.length};
    return line;
}

char *fuzz_take_line(Span *rest)
{
    Span line = cut_line(rest);
    return g_strdelimit(g_strndup(line.data, line.length), "\n", '\0');
}

Settings *fuzz_settings(const char *assignments)
{
    g_autoptr(GHashTable) asked = config_new();
    g_auto(GStrv) lines = g_strsplit(assignments, "\n", -1);
    g_autoptr(GError) error = nullptr;
    for (char **line = lines; *line; line++) {
        config_assign(asked, *line, &error);
        g_assert_no_error(error);
    }
    Settings *settings = settings_resolve(asked, nullptr, &error);
    g_assert_no_error(error);
    return settings;
}

static void check_same_hits(const Block *a, const Block *b)
{
    g_assert(a->hit_count == b->hit_count);
    for (uint32_t i = 0; i < a->hit_count; i++) {
        g_assert(a->time[i] == b->time[i]);
        g_assert(a->status[i] == b->status[i]);
        g_assert(a->bytes[i] == b->bytes[i]);
        g_assert(a->visitors[a->visitor[i]].hash == b->visitors[b->visitor[i]].hash);
        g_assert(span_equal(a->requests[a->request[i]], b->requests[b->request[i]]));
        g_assert(span_equal(a->referrers[a->referrer[i]], b->referrers[b->referrer[i]]));
    }
}

static Block *decode(const EncodedBlock *encoded)
{
    Block *block = block_decode(encoded->data, nullptr);
    g_assert(block && block->hit_count == encoded->hit_count);
    return block;
}

void fuzz_check_round_trip(const Block *block)
{
    g_autoptr(EncodedBlock) encoded = block_concatenate((Block *const *)&block, 1);
    g_autoptr(Block) again = decode(encoded);
    check_same_hits(block, again);
}

/* The copy ends where its padding does, so that a read beyond is caught. */
static void feed(BatchParser *parser, Span text, char padding)
{
    g_autofree char *copy = g_malloc(text.length + BATCH_PADDING);
    memset(mempcpy(copy, text.data, text.length), padding, BATCH_PADDING);
    batch_parser_feed(parser, copy, text.length);
}

static void check_example(const char *example)
{
    g_assert(example && strlen(example) <= MASK_LIMIT);
    for (; *example; example++)
        g_assert(g_ascii_isprint(*example));
}

static void check_same_batch(const Batch *a, const Batch *b)
{
    for (int reason = 0; reason < REJECT_REASON_COUNT; reason++) {
        g_assert(a->rejected[reason] == b->rejected[reason]);
        if (a->rejected[reason] > 0)
            check_example(a->examples[reason]);
    }
    g_assert(a->parsed == b->parsed && a->skipped == b->skipped);
    g_assert(a->parsed == (a->block ? a->block->hit_count : 0));
    if (!a->block)
        return;
    g_autoptr(Block) first = decode(a->block);
    g_autoptr(Block) second = decode(b->block);
    check_same_hits(first, second);
}

void fuzz_check_lines(BatchParser *parser, Span text)
{
    batch_parser_set_header(parser, nullptr);
    feed(parser, text, '\0');
    g_autoptr(Batch) whole = batch_parser_finish(parser);

    /* Neither the cuts, nor the padding, nor what the parser read before may matter. */
    batch_parser_set_header(parser, nullptr);
    const char paddings[] = {'"', '1', ' ', '\\'};
    while (text.length > 0) {
        Span line = cut_line(&text);
        feed(parser, line, paddings[line.length % sizeof paddings]);
    }
    g_autoptr(Batch) pieces = batch_parser_finish(parser);
    check_same_batch(whole, pieces);
}
