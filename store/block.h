/* Self-contained column blocks: the stored form of hits. docs/architecture.md has the layout. */
#pragma once

#include <glib.h>

#include "store/address.h"
#include "store/hit.h"

/* Keys the visitor hash. Random, one per database. */
typedef struct {
    uint8_t bytes[16];
} VisitorKey;

/* The first and last hit that a block holds within one UTC day. */
typedef struct {
    int64_t first;
    int64_t last;
} TimeRange;

typedef struct {
    GBytes *data;
    uint32_t hit_count;
    GArray *ranges; /* TimeRange, one per UTC day with hits, oldest first */
} EncodedBlock;

void encoded_block_free(EncodedBlock *block);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EncodedBlock, encoded_block_free)

/* Gathers hits in log order. It belongs to one thread, and is meant to be reused. */
typedef struct BlockBuilder BlockBuilder;

BlockBuilder *block_builder_new(const VisitorKey *key);
void block_builder_free(BlockBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BlockBuilder, block_builder_free)

/* Copies what it needs. Finish a block before the lines given to it pass BLOCK_INPUT_LIMIT. */
constexpr unsigned BLOCK_INPUT_LIMIT = 64 << 20;
void block_builder_add(BlockBuilder *builder, const Hit *hit);

/* Encodes the hits added so far and empties the builder. nullptr when there were none. */
EncodedBlock *block_builder_finish(BlockBuilder *builder);

typedef struct {
    uint64_t hash; /* keyed, of address and agent */
    Network network;
    uint32_t agent; /* index into Block.agents */
} Visitor;

/* A decoded block: dictionaries, and one column per field of a hit. */
typedef struct {
    uint32_t visitor_count, agent_count, request_count, referrer_count;
    Visitor *visitors;
    Span *agents;
    Span *requests; /* see block_split_request */
    Span *referrers;

    uint32_t hit_count;
    int64_t *time;
    uint64_t *bytes;
    uint32_t *visitor;
    uint32_t *request;
    uint32_t *referrer;
    uint16_t *status;

    char *text; /* what the spans point into */
} Block;

/* Any bytes may be passed: a damaged block gives nullptr and an error. */
Block *block_decode(GBytes *data, GError **error);
void block_free(Block *block);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Block, block_free)

/* Copies a hit over another row, to drop hits from a decoded block. */
void block_move_hit(Block *block, uint32_t from, uint32_t to);

/* Takes apart an entry of Block.requests. */
void block_split_request(Span request, Span *method, Span *host, Span *path);

/* One block with the hits of all `blocks`, in order. */
EncodedBlock *block_concatenate(Block *const *blocks, size_t count);

/* A block as the store hands it out. */
typedef struct {
    int64_t id;
    int64_t stream;
    TimeRange stream_span; /* the oldest and newest hit of the whole stream */
    uint32_t hit_count;
    GBytes *data;
} StoredBlock;
