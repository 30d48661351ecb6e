/* The byte layout that all of the store's BLOBs share: numbers, columns and texts, one after
 * another, compressed with zstd. A reader must ask for the same parts in the same order. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "store/span.h"

/* It belongs to one thread. Reusing one saves setting up the compressor. */
typedef struct Packer Packer;

Packer *packer_new();
void packer_free(Packer *packer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Packer, packer_free)

void packer_add_number(Packer *packer, uint64_t number);

/* A column does not record its length. */
void packer_add_column32(Packer *packer, const uint32_t *values, size_t count);
void packer_add_column64(Packer *packer, const uint64_t *values, size_t count);
void packer_add_texts(Packer *packer, const Span *texts, size_t count);

/* Hands over the BLOB, and empties the packer. */
GBytes *packer_finish(Packer *packer);

/* BLOBs may stand end to end. Returns the one at `*offset` in `all`, and moves past it. It is
 * empty past the end, and nullptr when `all` is. */
GBytes *packed_take_next(GBytes *all, size_t *offset);

/* Reads any bytes safely. After a fault `damaged` stays set, and all parts read as zeros. */
typedef struct {
    uint8_t *buffer;
    size_t size;
    size_t position;
    bool damaged;
} Unpacker;

void unpacker_open(Unpacker *unpacker, GBytes *data);

uint64_t unpacker_number(Unpacker *unpacker);

/* A number that is the length of a column to come. */
uint32_t unpacker_count(Unpacker *unpacker);

/* The caller frees these arrays. */
uint32_t *unpacker_column32(Unpacker *unpacker, size_t count);
uint64_t *unpacker_column64(Unpacker *unpacker, size_t count);

/* A column of indexes: damaged unless all are below `limit`. */
uint32_t *unpacker_indexes(Unpacker *unpacker, size_t count, uint32_t limit);

/* The texts are NUL-terminated, and point into `buffer`. */
Span *unpacker_texts(Unpacker *unpacker, size_t count);

/* False, with an error that names `what`, if anything was damaged. Frees the buffer, unless `keep`
 * is given to take it over. */
bool unpacker_close(Unpacker *unpacker, const char *what, char **keep, GError **error);
