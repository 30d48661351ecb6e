/* Parses an input's chunks on all cores, and hands them on in file order. */
#pragma once

#include "daemon/ingest/chunk.h"

/* One caller at a time. It keeps its parsers from one input to the next. */
typedef struct Pipeline Pipeline;

/* The key must outlive the pipeline. */
Pipeline *pipeline_new(const VisitorKey *key);
void pipeline_free(Pipeline *pipeline);

/* Sets the options of the runs that follow. They must outlive the pipeline. */
void pipeline_use(Pipeline *pipeline, const ParseOptions *options);

/* Called on any thread, but never on two at once. It borrows the chunk. False ends the run. */
typedef bool ChunkReceiver(const Chunk *chunk, void *context);

/* Hands on the chunks from `start` up to the last. Reading waits while the receiver is behind.
 * `header` is the Batch.header of the lines before `start`. */
void pipeline_run(Pipeline *pipeline, Input *input, int64_t start, const char *header,
                  ChunkReceiver *receive, void *context);

/* A parser that the caller may use between runs. */
ChunkParser *pipeline_parser(Pipeline *pipeline);
