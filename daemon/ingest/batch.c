#include "daemon/ingest/batch.h"

#include "daemon/ingest/line.h"
#include "daemon/ingest/mask.h"
#include "daemon/ingest/scan.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BYTE_ORDER_MARK_LENGTH 3

G_STATIC_ASSERT(BATCH_PADDING >= SCAN_WIDTH);

struct BatchParser {
    LineParser *lines;
    BlockBuilder *builder;
    Batch batch;
    const Format *last_format;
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
    parser->lines = line_parser_new(options->format, LINE_LIMIT);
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
    line_parser_free(parser->lines);
    block_builder_free(parser->builder);
    g_free(parser->batch.header);
    g_free(parser);
}

static void reject(BatchParser *parser, RejectReason reason, Span line)
{
    if (parser->batch.rejected[reason]++ == 0)
        parser->batch.examples[reason] = mask_line(line);
}

static bool is_blank(char byte)
{
    return (unsigned char)byte <= ' ';
}

/* Drops blanks and control bytes, CR and NUL among them, and byte order marks. */
static inline Span trim(const char *start, const char *end)
{
    while (start < end && is_blank(end[-1]))
        end--;
    while (start < end) {
        if (is_blank(*start))
            start++;
        else if (end - start >= BYTE_ORDER_MARK_LENGTH &&
                 memcmp(start, BYTE_ORDER_MARK, BYTE_ORDER_MARK_LENGTH) == 0)
            start += BYTE_ORDER_MARK_LENGTH;
        else
            break;
    }
    return (Span){start, end - start};
}

static inline void take_line(BatchParser *parser, Span line, bool plain)
{
    if (line.length == 0)
        return;
    Hit hit;
    RejectReason reason = REJECT_TOO_LONG;
    const Format *format =
        line.length <= LINE_LIMIT ? line_parse(parser->lines, line, plain, &hit, &reason) : NULL;
    if (G_UNLIKELY(!format)) {
        reject(parser, reason, line);
        return;
    }
    block_builder_add(parser->builder, &hit);
    if (parser->batch.parsed++ == 0)
        parser->batch.first_format = g_strdup(format->name);
    parser->last_format = format;
}

static bool is_hit(BatchParser *parser, Span line)
{
    Hit hit;
    RejectReason reason;
    return line.length <= LINE_LIMIT && line_parse(parser->lines, line, false, &hit, &reason);
}

/* A crash can leave NULs in place of the end of a line, with the next line right after them. */
static void take_irregular_line(BatchParser *parser, Span line)
{
    const char *nul = memrchr(line.data, '\0', line.length);
    if (nul) {
        Span next = trim(nul, line.data + line.length);
        if (is_hit(parser, next)) {
            take_line(parser, trim(line.data, nul), false);
            line = next;
        }
    }
    take_line(parser, line, false);
}

void batch_parser_feed(BatchParser *parser, const char *text, size_t length)
{
    for (const char *start = text, *end = text + length; start < end;) {
        const char *stop = scan_any(start, end, '\n', '\\', '\0');
        if (G_LIKELY(stop == end || *stop == '\n')) {
            take_line(parser, trim(start, stop), true);
        } else {
            stop = scan_byte(stop, end, '\n');
            take_irregular_line(parser, trim(start, stop));
        }
        start = stop + 1;
    }
}

Entry batch_parser_inspect(BatchParser *parser, Span line)
{
    line = trim(line.data, line.data + line.length);
    Entry entry = {.kind = line.length ? ENTRY_REJECTED : ENTRY_BLANK, .reason = REJECT_TOO_LONG};
    if (line.length == 0 || line.length > LINE_LIMIT)
        return entry;
    const Format *format = line_parse(parser->lines, line, false, &entry.hit, &entry.reason);
    if (format) {
        entry.kind = ENTRY_HIT;
        entry.format = format->name;
    }
    return entry;
}

void batch_parser_skip_long_line(BatchParser *parser, Span start)
{
    reject(parser, REJECT_TOO_LONG, trim(start.data, start.data + start.length));
}

void batch_parser_set_header(BatchParser *parser, const char *header)
{
    g_free(parser->batch.header);
    parser->batch.header = g_strdup(header ? header : "");
}

Batch *batch_parser_finish(BatchParser *parser)
{
    Batch *batch = g_memdup2(&parser->batch, sizeof *batch);
    batch->block = block_builder_finish(parser->builder);
    batch->format = batch->parsed ? g_strdup(parser->last_format->name) : NULL;
    parser->batch = (Batch){0};
    return batch;
}
