#include "daemon/feed/pipeline.h"

#include <pthread.h>

#include "daemon/math/parallel.h"

/* One chunk becomes one block. */
constexpr int CHUNK_SIZE = 4 << 20;

/* More would add memory, and wait for the one writer. */
constexpr int PARSER_LIMIT = 8;

/* How many chunks may be started and not yet handed on. */
constexpr int FILE_BACKLOG = 2 * PARSER_LIMIT;
constexpr int WINDOW_BACKLOG = (INPUT_WINDOW - 4 * CHUNK_OVERHANG) / CHUNK_SIZE;

struct Pipeline {
    const ParseOptions *options;
    const VisitorKey *key;
    ChunkParser *parsers[PARSER_LIMIT];
};

/* A chunk is parsed before those ahead of it are, on the guess that they hold no new header. */
typedef struct {
    Chunk chunk; /* it has no batch while the slot is free */
    char *guessed_header;
} Slot;

typedef struct {
    Pipeline *pipeline;
    Input *input;
    int64_t start;
    ChunkReceiver *receive;
    void *context;
    size_t backlog;

    pthread_mutex_t lock; /* of all that follows */
    pthread_cond_t moved;
    size_t count; /* SIZE_MAX while it is not known */
    size_t started;
    size_t handed_on;
    bool receiving;
    char *header;             /* after the chunks that were handed on */
    Slot slots[FILE_BACKLOG]; /* by index modulo the backlog */
} Run;

Pipeline *pipeline_new(const VisitorKey *key)
{
    Pipeline *pipeline = g_new0(Pipeline, 1);
    pipeline->key = key;
    return pipeline;
}

void pipeline_use(Pipeline *pipeline, const ParseOptions *options)
{
    for (size_t i = 0; options != pipeline->options && i < PARSER_LIMIT; i++)
        g_clear_pointer(&pipeline->parsers[i], chunk_parser_free);
    pipeline->options = options;
}

void pipeline_free(Pipeline *pipeline)
{
    pipeline_use(pipeline, nullptr);
    g_free(pipeline);
}

static ChunkParser *parser_at(Pipeline *pipeline, size_t index)
{
    if (!pipeline->parsers[index])
        pipeline->parsers[index] = chunk_parser_new(pipeline->options, pipeline->key);
    return pipeline->parsers[index];
}

ChunkParser *pipeline_parser(Pipeline *pipeline)
{
    return parser_at(pipeline, 0);
}

static void clear_slot(Slot *slot)
{
    g_clear_pointer(&slot->chunk.batch, batch_free);
    g_clear_pointer(&slot->guessed_header, g_free);
}

static Chunk parse_chunk(const Run *run, size_t parser, size_t index, const char *header)
{
    int64_t start = run->start + (int64_t)index * CHUNK_SIZE;
    return chunk_parse(parser_at(run->pipeline, parser), run->input, start, start + CHUNK_SIZE,
                       header);
}

/* It runs without the lock: only the receiving thread changes `header` and `handed_on`. */
static bool hand_on(const Run *run, size_t parser, Slot *slot)
{
    if (!g_str_equal(slot->guessed_header, run->header)) {
        batch_free(slot->chunk.batch);
        slot->chunk = parse_chunk(run, parser, run->handed_on, run->header);
    }
    return run->receive(&slot->chunk, run->context) && !slot->chunk.is_last;
}

/* Whichever thread finds the next chunk ready hands it on, so none waits for its turn. */
static void hand_on_ready_chunks(Run *run, size_t parser)
{
    while (!run->receiving && run->handed_on < run->count) {
        Slot *slot = &run->slots[run->handed_on % run->backlog];
        if (!slot->chunk.batch)
            return;
        run->receiving = true;
        pthread_mutex_unlock(&run->lock);
        bool go_on = hand_on(run, parser, slot);
        pthread_mutex_lock(&run->lock);
        g_free(run->header);
        run->header = g_strdup(slot->chunk.batch->header);
        clear_slot(slot);
        run->receiving = false;
        run->handed_on++;
        if (!go_on)
            run->count = run->handed_on;
        pthread_cond_broadcast(&run->moved);
    }
}

static void parse_next_chunk(Run *run, size_t parser)
{
    size_t index = run->started++;
    char *header = g_strdup(run->header);
    pthread_mutex_unlock(&run->lock);
    Chunk chunk = parse_chunk(run, parser, index, header);
    pthread_mutex_lock(&run->lock);
    run->slots[index % run->backlog] = (Slot){chunk, header};
    if (chunk.is_last)
        run->count = MIN(run->count, index + 1);
}

static void work(size_t parser, [[maybe_unused]] unsigned worker, void *context)
{
    Run *run = context;
    pthread_mutex_lock(&run->lock);
    while (run->started < run->count) {
        if (run->started - run->handed_on == run->backlog) {
            pthread_cond_wait(&run->moved, &run->lock);
            continue;
        }
        parse_next_chunk(run, parser);
        hand_on_ready_chunks(run, parser);
    }
    pthread_mutex_unlock(&run->lock);
}

void pipeline_run(Pipeline *pipeline, Input *input, int64_t start, const char *header,
                  ChunkReceiver *receive, void *context)
{
    int64_t size = input_size(input);
    Run run = {
        .pipeline = pipeline,
        .input = input,
        .start = start,
        .header = g_strdup(header),
        .receive = receive,
        .context = context,
        .backlog = size < 0 ? WINDOW_BACKLOG : FILE_BACKLOG,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .moved = PTHREAD_COND_INITIALIZER,
        .count = size < 0 ? SIZE_MAX : (size_t)(MAX(size - start, 0) / CHUNK_SIZE) + 1,
    };
    parallel_for(MIN(MIN(run.count, run.backlog), PARSER_LIMIT), work, &run);
    for (size_t i = 0; i < run.backlog; i++)
        clear_slot(&run.slots[i]);
    g_free(run.header);
    pthread_cond_destroy(&run.moved);
    pthread_mutex_destroy(&run.lock);
}
