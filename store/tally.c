#include "store/tally.h"

#include <stdlib.h>

constexpr int FIRST_ROWS = 64;

Tally *tally_new(size_t width)
{
    Tally *tally = g_new(Tally, 1);
    dictionary_init(&tally->keys);
    tally->width = width;
    tally->cells = g_new0(uint64_t, FIRST_ROWS *width);
    tally->row_room = FIRST_ROWS;
    id_map_init(&tally->ids);
    tally->remembered = g_array_new(false, false, sizeof(uint32_t));
    return tally;
}

void tally_free(Tally *tally)
{
    if (!tally)
        return;
    dictionary_destroy(&tally->keys);
    g_free(tally->cells);
    id_map_destroy(&tally->ids);
    g_array_unref(tally->remembered);
    g_free(tally);
}

void tally_clear(Tally *tally)
{
    memset(tally->cells, 0, tally->keys.count * tally->width * sizeof *tally->cells);
    dictionary_clear(&tally->keys);
    id_map_clear(&tally->ids);
    g_array_set_size(tally->remembered, 0);
}

static uint32_t find_row(Tally *tally, Span key)
{
    uint32_t row = dictionary_intern(&tally->keys, key);
    if (row == tally->row_room) {
        size_t cells = tally->row_room * tally->width;
        tally->cells = g_renew(uint64_t, tally->cells, 2 * cells);
        memset(tally->cells + cells, 0, cells * sizeof *tally->cells);
        tally->row_room *= 2;
    }
    return row;
}

uint64_t *tally_row(Tally *tally, Span key)
{
    uint32_t row = find_row(tally, key);
    return tally_row_at(tally, row);
}

uint64_t *tally_remember(Tally *tally, uint64_t id, Span key)
{
    uint32_t row = find_row(tally, key);
    if (id_map_intern(&tally->ids, id) == tally->remembered->len)
        g_array_append_val(tally->remembered, row);
    return tally_row_at(tally, row);
}

Span tally_join_key(GString *scratch, const Span *parts, size_t count)
{
    size_t size = count;
    for (size_t i = 0; i < count; i++)
        size += parts[i].length;
    char *end = g_string_set_size(scratch, size)->str;
    for (size_t i = 0; i < count; i++) {
        end = mempcpy(end, parts[i].data, parts[i].length);
        *end++ = ' ';
    }
    return (Span){scratch->str, size - 1};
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

bool tally_ranks_before(const Tally *tally, size_t column, uint32_t row, uint32_t other)
{
    return compare_rows(&row, &other, &(Ranking){tally, column}) < 0;
}

uint32_t *tally_rank(const Tally *tally, size_t column)
{
    uint32_t *order = g_new(uint32_t, tally->keys.count + 1);
    for (uint32_t row = 0; row < tally->keys.count; row++)
        order[row] = row;
    qsort_r(order, tally->keys.count, sizeof *order, compare_rows, &(Ranking){tally, column});
    return order;
}

/* Puts `row` in the place of the first of a heap, which is the one that ranks last. */
static void replace_last(uint32_t *heap, size_t count, uint32_t row, Ranking *ranking)
{
    size_t place = 0;
    for (size_t child = 1; child < count; place = child, child = 2 * child + 1) {
        child += child + 1 < count && compare_rows(&heap[child + 1], &heap[child], ranking) > 0;
        if (compare_rows(&heap[child], &row, ranking) < 0)
            break;
        heap[place] = heap[child];
    }
    heap[place] = row;
}

static int compare_rows_backwards(const void *a, const void *b, void *ranking)
{
    return compare_rows(b, a, ranking);
}

bool *tally_mark_largest(const Tally *tally, size_t column, size_t count)
{
    count = MIN(count, tally->keys.count);
    Ranking ranking = {tally, column};
    g_autofree uint32_t *heap = g_new(uint32_t, count + 1);
    for (uint32_t row = 0; row < count; row++)
        heap[row] = row;
    qsort_r(heap, count, sizeof *heap, compare_rows_backwards, &ranking);
    for (uint32_t row = (uint32_t)count; count > 0 && row < tally->keys.count; row++)
        if (compare_rows(&row, &heap[0], &ranking) < 0)
            replace_last(heap, count, row, &ranking);
    bool *marks = g_new0(bool, tally->keys.count + 1);
    for (size_t i = 0; i < count; i++)
        marks[heap[i]] = true;
    return marks;
}

GBytes *tally_encode(Packer *packer, const Tally *tally)
{
    size_t rows = tally->keys.count;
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
