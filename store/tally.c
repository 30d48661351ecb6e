#include "store/tally.h"

#include <stdlib.h>

#include "store/packing.h"

Tally *tally_new(size_t width)
{
    Tally *tally = g_new(Tally, 1);
    dictionary_init(&tally->keys);
    tally->width = width;
    tally->cells = g_array_new(false, true, sizeof(uint64_t));
    return tally;
}

void tally_free(Tally *tally)
{
    if (!tally)
        return;
    dictionary_destroy(&tally->keys);
    g_array_unref(tally->cells);
    g_free(tally);
}

void tally_clear(Tally *tally)
{
    dictionary_clear(&tally->keys);
    g_array_set_size(tally->cells, 0);
}

uint64_t *tally_row(Tally *tally, Span key)
{
    size_t start = dictionary_intern(&tally->keys, key) * tally->width;
    if (start == tally->cells->len)
        g_array_set_size(tally->cells, (guint)(start + tally->width));
    return &g_array_index(tally->cells, uint64_t, start);
}

void tally_add(Tally *tally, Span key, const uint64_t *counts)
{
    uint64_t *row = tally_row(tally, key);
    for (size_t i = 0; i < tally->width; i++)
        row[i] += counts[i];
}

typedef struct {
    const Tally *tally;
    size_t column;
} Ranking;

static int compare_rows(const void *a, const void *b, void *context)
{
    const Ranking *ranking = context;
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    uint64_t left_value = tally_row_at(ranking->tally, left)[ranking->column];
    uint64_t right_value = tally_row_at(ranking->tally, right)[ranking->column];
    if (left_value != right_value)
        return left_value > right_value ? -1 : 1;
    return strcmp(ranking->tally->keys.entries[left].data,
                  ranking->tally->keys.entries[right].data);
}

uint32_t *tally_rank(const Tally *tally, size_t column)
{
    uint32_t *order = g_new(uint32_t, tally->keys.count + 1);
    for (uint32_t row = 0; row < tally->keys.count; row++)
        order[row] = row;
    qsort_r(order, tally->keys.count, sizeof *order, compare_rows, &(Ranking){tally, column});
    return order;
}

GBytes *tally_encode(const Tally *tally)
{
    size_t rows = tally->keys.count;
    g_autoptr(Packer) packer = packer_new();
    packer_add_number(packer, tally->width);
    packer_add_number(packer, rows);
    packer_add_texts(packer, tally->keys.entries, rows);
    g_autofree uint64_t *column = g_new(uint64_t, rows);
    for (size_t i = 0; i < tally->width; i++) {
        for (size_t row = 0; row < rows; row++)
            column[row] = tally_row_at(tally, row)[i];
        packer_add_column64(packer, column, rows);
    }
    return packer_finish(packer);
}

bool tally_decode(GBytes *data, size_t width, TallyVisitor *visit, void *context, GError **error)
{
    Unpacker unpacker;
    unpacker_open(&unpacker, data);
    if (unpacker_number(&unpacker) != width)
        unpacker.damaged = true;
    size_t rows = unpacker_count(&unpacker);
    g_autofree Span *keys = unpacker_texts(&unpacker, rows);
    g_autofree uint64_t *cells = g_new(uint64_t, rows *width);
    for (size_t i = 0; i < width; i++) {
        g_autofree uint64_t *column = unpacker_column64(&unpacker, rows);
        for (size_t row = 0; row < rows; row++)
            cells[row * width + i] = column[row];
    }
    for (size_t row = 0; row < rows && !unpacker.damaged; row++)
        visit(keys[row], cells + row * width, context);
    return unpacker_close(&unpacker, "daily counts", nullptr, error);
}
