/* Parses log text into a block of hits, and counts what became of each line. */
#pragma once

#include "daemon/ingest/entry.h"
#include "daemon/ingest/options.h"
#include "store/block.h"

/* A longer line is skipped whole, as REJECT_TOO_LONG. */
constexpr unsigned LINE_LIMIT = 256 << 10;

/* The scanners may read this many bytes past the end of the text that they are given. */
constexpr int BATCH_PADDING = 64;

/* What became of a run of lines. Blank lines are not counted: read = parsed + skipped +
 * rejected. */
typedef struct {
    EncodedBlock *block; /* nullptr when no line was a hit */
    int64_t parsed;
    int64_t skipped; /* a server's own messages and header lines; their text is not kept */
    int64_t rejected[REJECT_REASON_COUNT];
    char *examples[REJECT_REASON_COUNT]; /* the first such line, masked; or nullptr */
    char *first_format;                  /* of the first hit; or nullptr */
    char *format;                        /* of the last hit; or nullptr */
    char *header; /* the W3C directives in force after the last line; "" for none */
} Batch;

void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)

/* It belongs to one thread, and is meant to be reused. A line gives the same result whichever
 * lines came before it, apart from their header and the pieces that batch_parser_resume takes up;
 * so a file may be cut between any two lines and parsed on many threads. */
typedef struct BatchParser BatchParser;

/* `options` must outlive the parser. */
BatchParser *batch_parser_new(const ParseOptions *options, const VisitorKey *key);
void batch_parser_free(BatchParser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BatchParser, batch_parser_free)

/* Goes on after the lines that left this Batch.header; nullptr or "" at the start of a log. */
void batch_parser_set_header(BatchParser *parser, const char *header);

/* Parses whole lines; the last may lack its newline. It keeps no pointer into `text`, so a large
 * chunk can be fed in pieces that stay in the cache: at most BLOCK_INPUT_LIMIT per batch. */
void batch_parser_feed(BatchParser *parser, const char *text, size_t length);

/* Before a batch is fed, shows it the text that came before, in which a container runtime may have
 * begun the first line. It counts nothing. */
void batch_parser_resume(BatchParser *parser, Span earlier);

/* Reads one line as batch_parser_feed would, and counts nothing. The line is followed by
 * BATCH_PADDING readable bytes, and the entry lasts until the parser's next call. */
Entry batch_parser_inspect(BatchParser *parser, Span line);

/* Counts a line that the reader would not hold in memory; `start` is how it begins. */
void batch_parser_skip_long_line(BatchParser *parser, Span start);

/* Hands over what was fed since the last call. */
Batch *batch_parser_finish(BatchParser *parser);
