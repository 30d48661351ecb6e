#include "store/sequences.h"

#include "store/path.h"

GBytes *sequences_encode(Packer *packer, const Sequences *sequences)
{
    g_autofree Span *pages = g_new(Span, sequences->page_count);
    for (uint32_t i = 0; i < sequences->page_count; i++)
        pages[i] = span_of(sequences->pages[i]);
    packer_add_number(packer, sequences->page_count);
    packer_add_texts(packer, pages, sequences->page_count);

    g_autofree uint32_t *lengths = g_new(uint32_t, sequences->count);
    for (uint32_t i = 0; i < sequences->count; i++)
        lengths[i] = sequences->offsets[i + 1] - sequences->offsets[i];
    packer_add_number(packer, sequences->count);
    packer_add_column32(packer, sequences->sessions, sequences->count);
    packer_add_column32(packer, lengths, sequences->count);
    packer_add_column32(packer, sequences->steps, sequences->offsets[sequences->count]);
    return packer_finish(packer);
}

static void unpack_pages(Unpacker *unpacker, Sequences *sequences)
{
    sequences->page_count = unpacker_count(unpacker);
    g_autofree Span *pages = unpacker_texts(unpacker, sequences->page_count);
    sequences->pages = g_new(const char *, sequences->page_count);
    sequences->page_ids = g_new(uint64_t, sequences->page_count);
    for (uint32_t i = 0; i < sequences->page_count; i++) {
        sequences->pages[i] = pages[i].data;
        sequences->page_ids[i] = page_hash(pages[i].data);
    }
}

static void unpack_steps(Unpacker *unpacker, Sequences *sequences)
{
    g_autofree uint32_t *lengths = unpacker_column32(unpacker, sequences->count);
    sequences->offsets = g_new0(uint32_t, (size_t)sequences->count + 1);
    uint64_t total = 0;
    for (uint32_t i = 0; i < sequences->count; i++) {
        total += lengths[i];
        sequences->offsets[i + 1] = (uint32_t)total;
        unpacker->damaged |= lengths[i] == 0 || total > unpacker->size;
    }
    if (!unpacker->damaged)
        sequences->steps = unpacker_indexes(unpacker, total, sequences->page_count);
}

Sequences *sequences_decode(GBytes *data, GError **error)
{
    g_autoptr(Sequences) sequences = g_new0(Sequences, 1);
    Unpacker unpacker;
    unpacker_open(&unpacker, data);
    unpack_pages(&unpacker, sequences);
    sequences->count = unpacker_count(&unpacker);
    sequences->sessions = unpacker_column32(&unpacker, sequences->count);
    unpack_steps(&unpacker, sequences);
    if (!unpacker_close(&unpacker, "page sequences", &sequences->text, error))
        return nullptr;
    size_t numbers = 4 * (size_t)sequences->page_count + 2 * (size_t)sequences->count +
                     sequences->offsets[sequences->count];
    sequences->size = unpacker.size + numbers * sizeof(uint32_t);
    return g_steal_pointer(&sequences);
}

void sequences_free(Sequences *sequences)
{
    if (!sequences)
        return;
    g_free(sequences->pages);
    g_free(sequences->page_ids);
    g_free(sequences->sessions);
    g_free(sequences->offsets);
    g_free(sequences->steps);
    g_free(sequences->text);
    g_free(sequences);
}
