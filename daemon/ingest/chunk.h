/* Parses the lines that start within a range of bytes. Ranges can be cut anywhere, and each line
 * falls to exactly one of them. A run of NULs, as a crash or a truncation leaves, ends a line. */
#pragma once

#include "daemon/ingest/batch.h"
#include "daemon/ingest/input.h"

/* How far past the end of its range a chunk may read: the longest line, with CR and LF. */
constexpr unsigned CHUNK_OVERHANG = LINE_LIMIT + 2;

typedef struct {
    Batch *batch;       /* the receiver frees it */
    int64_t end;        /* each line of the range that starts before this is in the batch */
    bool is_last;       /* no whole line follows */
    bool has_open_line; /* the input ends in a line without a newline, which starts at `end` */
} Chunk;

/* It belongs to one thread, and is meant to be reused. */
typedef struct ChunkParser ChunkParser;

ChunkParser *chunk_parser_new(const ParseOptions *options, const VisitorKey *key);
void chunk_parser_free(ChunkParser *parser);

/* Parses the whole lines that start from `start` to before `end`. `header` is the Batch.header of
 * the lines before them. */
Chunk chunk_parse(ChunkParser *parser, Input *input, int64_t start, int64_t end,
                  const char *header);

/* Parses the open line at `start` as if it were whole. */
Chunk chunk_parse_open_line(ChunkParser *parser, Input *input, int64_t start, const char *header);
