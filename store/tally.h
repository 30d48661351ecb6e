/* Counts by key: a row of `width` numbers for each distinct text. It belongs to one thread. */
#pragma once

#include "store/dictionary.h"
#include "store/id_map.h"
#include "store/packing.h"

typedef struct {
    Dictionary keys; /* row i has keys.entries[i] */
    size_t width;
    uint64_t *cells; /* row after row */
    size_t row_room;

    IdMap ids;          /* see tally_remember */
    GArray *remembered; /* uint32_t: the row of each of `ids` */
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
    return tally->cells + row * tally->width;
}

/* As tally_row. From then on tally_recall finds the row by `id`, which must stand for this key
 * alone, so that a key that comes often need not be spelled each time. */
uint64_t *tally_remember(Tally *tally, uint64_t id, Span key);

/* nullptr for an id that is not remembered. */
static inline uint64_t *tally_recall(const Tally *tally, uint64_t id)
{
    uint32_t number = id_map_find(&tally->ids, id);
    return number == ID_MAP_ABSENT
               ? nullptr
               : tally_row_at(tally, g_array_index(tally->remembered, uint32_t, number));
}

/* Spells a key in `scratch`: the parts, with a space between each two. */
Span tally_join_key(GString *scratch, const Span *parts, size_t count);

/* Whether `row` comes before `other` in the order of tally_rank. */
bool tally_ranks_before(const Tally *tally, size_t column, uint32_t row, uint32_t other);

/* The row numbers, largest in `column` first, and then by key. The caller frees them. */
uint32_t *tally_rank(const Tally *tally, size_t column);

/* For each row, whether it is among the first `count` of that ranking. The caller frees it. */
bool *tally_mark_largest(const Tally *tally, size_t column, size_t count);

GBytes *tally_encode(Packer *packer, const Tally *tally);

/* Receives each row of an encoded tally. The key is NUL-terminated; both last for the call. */
typedef void TallyVisitor(Span key, const uint64_t *row, void *context);

bool tally_decode(GBytes *data, size_t width, TallyVisitor *visit, void *context, GError **error);
