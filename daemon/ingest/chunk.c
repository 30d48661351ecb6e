#include "daemon/ingest/chunk.h"

#include "daemon/ingest/container.h"

/* Text is read and parsed in pieces of this size, which stay in the core's cache. */
constexpr unsigned PIECE_SIZE = CHUNK_OVERHANG;

/* Enough to find the end of nearly any line. */
constexpr int SHORT_READ = 4096;

/* Fewer NULs within a line are left to the parser. */
constexpr int NUL_RUN = 8;

/* Enough of a line to see its wrappers. */
constexpr int WRAPPER_READ = 256;

static_assert(PIECE_SIZE >= 2 * CONTAINER_PIECES_LIMIT);

struct ChunkParser {
    BatchParser *lines;
    char piece[PIECE_SIZE + BATCH_PADDING];
};

ChunkParser *chunk_parser_new(const ParseOptions *options, const VisitorKey *key)
{
    ChunkParser *parser = g_new0(ChunkParser, 1);
    parser->lines = batch_parser_new(options, key);
    return parser;
}

void chunk_parser_free(ChunkParser *parser)
{
    if (parser)
        batch_parser_free(parser->lines);
    g_free(parser);
}

static size_t run_length(const char *text, size_t length)
{
    if (length > 1 && memcmp(text, text + 1, length - 1) == 0)
        return length;
    size_t run = 1;
    while (run < length && text[run] == text[0])
        run++;
    return run;
}

/* Turns runs of NULs into blank lines, which count as nothing. */
static void blank_nul_runs(char *text, size_t length)
{
    char *end = text + length;
    for (char *nul = text; (nul = memchr(nul, '\0', (size_t)(end - nul)));) {
        size_t run = run_length(nul, (size_t)(end - nul));
        if (run >= NUL_RUN || nul == text || nul[-1] == '\n')
            memset(nul, '\n', run);
        nul += run;
    }
}

static size_t read_piece(ChunkParser *parser, Input *input, int64_t offset, size_t wanted)
{
    size_t length = input_read(input, offset, parser->piece, wanted);
    blank_nul_runs(parser->piece, length);
    return length;
}

/* Moves chunk->end to the first line start at or after it. False if there is none before `end`. */
static bool find_line_start(ChunkParser *parser, Input *input, Chunk *chunk, int64_t end)
{
    if (chunk->end == 0)
        return true;
    for (size_t wanted = SHORT_READ; chunk->end < end; wanted = PIECE_SIZE) {
        size_t behind = (size_t)MIN(chunk->end, NUL_RUN);
        int64_t offset = chunk->end - (int64_t)behind;
        size_t length = read_piece(parser, input, offset, wanted);
        const char *newline = length < behind
                                  ? nullptr
                                  : memchr(parser->piece + behind - 1, '\n', length - behind + 1);
        if (newline) {
            chunk->end = offset + (newline - parser->piece) + 1;
            break;
        }
        chunk->end = offset + (int64_t)length;
        if (length < wanted && chunk->end <= end) {
            chunk->is_last = true;
            return false;
        }
    }
    chunk->end = MIN(chunk->end, end);
    return chunk->end < end;
}

/* A container runtime may have begun the line at `start` in the lines before it. */
static void resume_pieces(ChunkParser *parser, Input *input, int64_t start)
{
    size_t length = start > 0 ? read_piece(parser, input, start, WRAPPER_READ) : 0;
    if (!container_is_likely((Span){parser->piece, length}))
        return;
    size_t behind = (size_t)MIN(start, PIECE_SIZE);
    length = read_piece(parser, input, start - (int64_t)behind, behind);
    batch_parser_resume(parser->lines, (Span){parser->piece, length});
}

/* The length of the whole lines in `text` that start within its first `range` bytes. */
static size_t measure_lines(const char *text, size_t length, size_t range)
{
    const char *newline = nullptr;
    if (range <= length)
        newline = memchr(text + range - 1, '\n', length - range + 1);
    if (!newline)
        newline = memrchr(text, '\n', length);
    return newline ? (size_t)(newline - text) + 1 : 0;
}

static void feed_lines(ChunkParser *parser, size_t length)
{
    size_t blank = parser->piece[0] == '\n' ? run_length(parser->piece, length) : 0;
    if (blank < length)
        batch_parser_feed(parser->lines, parser->piece + blank, length - blank);
}

/* Takes lines from chunk->end, which is a line start. False when the range has no more. */
static bool parse_piece(ChunkParser *parser, Input *input, Chunk *chunk, int64_t end)
{
    size_t range = (size_t)(end - chunk->end);
    size_t wanted = MIN(range + SHORT_READ, PIECE_SIZE);
    size_t length = read_piece(parser, input, chunk->end, wanted);
    if (length == wanted && wanted < PIECE_SIZE && !memchr(parser->piece, '\n', length))
        length = read_piece(parser, input, chunk->end, PIECE_SIZE);

    size_t whole = measure_lines(parser->piece, length, range);
    if (whole > 0) {
        feed_lines(parser, whole);
        chunk->end += (int64_t)whole;
        return chunk->end < end;
    }
    if (length < PIECE_SIZE) {
        chunk->is_last = true;
        chunk->has_open_line = length > 0;
        return false;
    }
    batch_parser_skip_long_line(parser->lines, (Span){parser->piece, length});
    chunk->end += (int64_t)length;
    return find_line_start(parser, input, chunk, end);
}

Chunk chunk_parse(ChunkParser *parser, Input *input, int64_t start, int64_t end, const char *header)
{
    batch_parser_set_header(parser->lines, header);
    Chunk chunk = {.end = start};
    input_read_ahead(input, end + CHUNK_OVERHANG);
    bool more = find_line_start(parser, input, &chunk, end);
    if (more)
        resume_pieces(parser, input, chunk.end);
    while (more)
        more = parse_piece(parser, input, &chunk, end);
    chunk.batch = batch_parser_finish(parser->lines);
    return chunk;
}

Chunk chunk_parse_open_line(ChunkParser *parser, Input *input, int64_t start, const char *header)
{
    batch_parser_set_header(parser->lines, header);
    resume_pieces(parser, input, start);
    size_t length = read_piece(parser, input, start, PIECE_SIZE);
    feed_lines(parser, length);
    return (Chunk){
        .batch = batch_parser_finish(parser->lines),
        .end = start + (int64_t)length,
        .is_last = true,
    };
}
