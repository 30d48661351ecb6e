#include "daemon/ingest/batch.h"

#include "daemon/ingest/mask.h"
#include "daemon/ingest/scan.h"
#include "daemon/ingest/usual.h"

static_assert(BATCH_PADDING >= SCAN_WIDTH);

/* After this many unusual lines in a row, only one in as many is tried as usual. */
constexpr unsigned USUAL_PATIENCE = 16;

struct BatchParser {
    UsualReader usual;
    unsigned unusual_lines; /* in a row */
    EntryReader *entries;
    BlockBuilder *builder;
    Batch batch;
    const char *last_format;
};

void batch_free(Batch *batch)
{
    if (!batch)
        return;
    g_clear_pointer(&batch->block, encoded_block_free);
    for (int reason = 0; reason < REJECT_REASON_COUNT; reason++)
        g_free(batch->examples[reason]);
    g_free(batch->first_format);
    g_free(batch->format);
    g_free(batch->header);
    g_free(batch);
}

BatchParser *batch_parser_new(const ParseOptions *options, const VisitorKey *key)
{
    BatchParser *parser = g_new0(BatchParser, 1);
    parser->usual = usual_reader(options);
    parser->entries = entry_reader_new(options, LINE_LIMIT);
    parser->builder = block_builder_new(key);
    return parser;
}

void batch_parser_free(BatchParser *parser)
{
    if (!parser)
        return;
    for (int reason = 0; reason < REJECT_REASON_COUNT; reason++)
        g_free(parser->batch.examples[reason]);
    g_free(parser->batch.first_format);
    entry_reader_free(parser->entries);
    block_builder_free(parser->builder);
    g_free(parser);
}

static void reject(BatchParser *parser, RejectReason reason, Span line)
{
    if (parser->batch.rejected[reason]++ == 0)
        parser->batch.examples[reason] = mask_line(line);
}

static inline void take_hit(BatchParser *parser, const Hit *hit, const char *format)
{
    block_builder_add(parser->builder, hit);
    if (parser->batch.parsed++ == 0)
        parser->batch.first_format = g_strdup(format);
    parser->last_format = format;
}

/* Returns the line's newline, or nullptr if it has not taken it. */
static inline const char *take_usual_line(BatchParser *parser, const char *start, const char *end)
{
    unsigned unusual = parser->unusual_lines++;
    if (unusual > USUAL_PATIENCE && unusual % USUAL_PATIENCE != 0)
        return nullptr;
    Hit hit;
    const char *format, *newline = usual_read(&parser->usual, start, end, &hit, &format);
    if (!newline || newline - start > LINE_LIMIT)
        return nullptr;
    take_hit(parser, &hit, format);
    parser->unusual_lines = 0;
    return newline;
}

static inline void take_line(BatchParser *parser, Span line, bool plain)
{
    Entry entry;
    entry_read(parser->entries, line, plain, &entry);
    if (G_LIKELY(entry.kind == ENTRY_HIT)) {
        take_hit(parser, &entry.hit, entry.format);
    } else if (entry.kind == ENTRY_REJECTED) {
        reject(parser, entry.reason, entry.text);
    } else {
        parser->batch.skipped += entry.kind == ENTRY_SKIPPED;
    }
}

/* No later line completes the pieces that were written before a crash. */
static bool is_hit_after_crash(BatchParser *parser, Span line)
{
    batch_parser_resume(parser, span_of(""));
    bool is_hit = batch_parser_inspect(parser, line).kind == ENTRY_HIT;
    batch_parser_resume(parser, span_of(""));
    return is_hit;
}

/* A crash can leave NULs in place of the end of a line, with the next line right after them. */
static void take_line_with_nuls(BatchParser *parser, Span line)
{
    Span text = entry_trim(line);
    const char *nul = memrchr(text.data, '\0', text.length);
    if (nul) {
        Span next = {nul, text.data + text.length - nul};
        if (is_hit_after_crash(parser, next)) {
            take_line(parser, (Span){text.data, nul - text.data}, false);
            line = next;
        }
    }
    take_line(parser, line, false);
}

static const char *find(const char *start, const char *end, char byte)
{
    const char *found = memchr(start, byte, end - start);
    return found ? found : end;
}

void batch_parser_feed(BatchParser *parser, const char *text, size_t length)
{
    /* These two are rare, so one search goes through many lines. */
    const char *end = text + length;
    const char *backslash = find(text, end, '\\'), *nul = find(text, end, '\0');
    for (const char *start = text, *stop; start < end; start = stop + 1) {
        stop = take_usual_line(parser, start, MIN(backslash, nul));
        if (stop)
            continue;
        stop = find(start, end, '\n');
        if (G_LIKELY(stop <= backslash && stop <= nul)) {
            take_line(parser, (Span){start, stop - start}, true);
            continue;
        }
        if (nul < stop) {
            take_line_with_nuls(parser, (Span){start, stop - start});
            nul = find(stop, end, '\0');
        } else {
            take_line(parser, (Span){start, stop - start}, false);
        }
        backslash = backslash < stop ? find(stop, end, '\\') : backslash;
    }
}

void batch_parser_resume(BatchParser *parser, Span earlier)
{
    entry_reader_resume(parser->entries, earlier);
}

Entry batch_parser_inspect(BatchParser *parser, Span line)
{
    Entry entry = {};
    entry_read(parser->entries, line, false, &entry);
    return entry;
}

void batch_parser_skip_long_line(BatchParser *parser, Span start)
{
    reject(parser, REJECT_TOO_LONG, entry_trim(start));
}

void batch_parser_set_header(BatchParser *parser, const char *header)
{
    w3c_set_header(entry_reader_w3c(parser->entries), header ? header : "");
}

Batch *batch_parser_finish(BatchParser *parser)
{
    Batch *batch = g_memdup2(&parser->batch, sizeof *batch);
    batch->block = block_builder_finish(parser->builder);
    batch->format = batch->parsed ? g_strdup(parser->last_format) : nullptr;
    batch->header = w3c_header(entry_reader_w3c(parser->entries));
    parser->batch = (Batch){};
    batch_parser_resume(parser, span_of(""));
    return batch;
}
