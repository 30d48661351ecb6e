#include "daemon/pipeline.h"

#include <pthread.h>

#include "daemon/math/parallel.h"

/* One chunk becomes one block. */
#define CHUNK_SIZE (4 << 20)

/* More would add memory, and wait for the one writer. */
#define PARSER_LIMIT 8

/* How many chunks may be started and not yet handed on. */
#define FILE_BACKLOG (2 * PARSER_LIMIT)
#define WINDOW_BACKLOG ((INPUT_WINDOW - 4 * CHUNK_OVERHANG) / CHUNK_SIZE)

struct Pipeline {
    const ParseOptions *options;
    const VisitorKey *key;
    ChunkParser *parsers[PARSER_LIMIT];
};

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
    Chunk parsed[FILE_BACKLOG]; /* by index modulo the backlog; a free slot has no batch */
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
    pipeline_use(pipeline, NULL);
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

/* Whichever thread finds the next chunk ready hands it on, so none waits for its turn. */
static void hand_on_ready_chunks(Run *run)
{
    while (!run->receiving && run->handed_on < run->count) {
        Chunk *chunk = &run->parsed[run->handed_on % run->backlog];
        if (!chunk->batch)
            return;
        run->receiving = true;
        pthread_mutex_unlock(&run->lock);
        bool go_on = run->receive(chunk, run->context) && !chunk->is_last;
        pthread_mutex_lock(&run->lock);
        g_clear_pointer(&chunk->batch, batch_free);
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
    int64_t start = run->start + (int64_t)index * CHUNK_SIZE;
    pthread_mutex_unlock(&run->lock);
    Chunk chunk =
        chunk_parse(parser_at(run->pipeline, parser), run->input, start, start + CHUNK_SIZE);
    pthread_mutex_lock(&run->lock);
    run->parsed[index % run->backlog] = chunk;
    if (chunk.is_last)
        run->count = MIN(run->count, index + 1);
}

static void work(size_t parser, unsigned worker, void *context)
{
    (void)worker;
    Run *run = context;
    pthread_mutex_lock(&run->lock);
    while (run->started < run->count) {
        if (run->started - run->handed_on == run->backlog) {
            pthread_cond_wait(&run->moved, &run->lock);
            continue;
        }
        parse_next_chunk(run, parser);
        hand_on_ready_chunks(run);
    }
    pthread_mutex_unlock(&run->lock);
}

void pipeline_run(Pipeline *pipeline, Input *input, int64_t start, ChunkReceiver *receive,
                  void *context)
{
    int64_t size = input_size(input);
    Run run = {
        .pipeline = pipeline,
        .input = input,
        .start = start,
        .receive = receive,
        .context = context,
        .backlog = size < 0 ? WINDOW_BACKLOG : FILE_BACKLOG,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .moved = PTHREAD_COND_INITIALIZER,
        .count = size < 0 ? SIZE_MAX : (size_t)(MAX(size - start, 0) / CHUNK_SIZE) + 1,
    };
    parallel_for(MIN(MIN(run.count, run.backlog), PARSER_LIMIT), work, &run);
    for (size_t i = 0; i < run.backlog; i++)
        g_clear_pointer(&run.parsed[i].batch, batch_free);
    pthread_cond_destroy(&run.moved);
    pthread_mutex_destroy(&run.lock);
}
