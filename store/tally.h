/* Counts by key: a row of `width` numbers for each distinct text. It belongs to one thread. */
#pragma once

#include "store/dictionary.h"

typedef struct {
    Dictionary keys; /* row i has keys.entries[i] */
    size_t width;
    GArray *cells; /* uint64_t, row after row */
} Tally;

Tally *tally_new(size_t width);
void tally_free(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

void tally_clear(Tally *tally);

/* The key's row, at 0 when the key is new. It lasts until the next call. */
uint64_t *tally_row(Tally *tally, Span key);

/* Adds `width` counts to the key's row. */
void tally_add(Tally *tally, Span key, const uint64_t *counts);

static inline uint64_t *tally_row_at(const Tally *tally, size_t row)
{
    return &g_array_index(tally->cells, uint64_t, row * tally->width);
}

/* The row numbers, largest in `column` first, and then by key. The caller frees them. */
uint32_t *tally_rank(const Tally *tally, size_t column);

GBytes *tally_encode(const Tally *tally);

/* Receives each row of an encoded tally. The key is NUL-terminated; both last for the call. */
typedef void TallyVisitor(Span key, const uint64_t *row, void *context);

bool tally_decode(GBytes *data, size_t width, TallyVisitor *visit, void *context, GError **error);
