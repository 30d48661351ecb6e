#include "store/dictionary.h"

constexpr int FIRST_SLOTS = 1024;

/* So sparse that a look-up seldom takes a second step, which the processor would not foresee. */
constexpr int SLOTS_PER_ENTRY = 4;

constexpr unsigned TEXT_CHUNK = 64 << 10;

void dictionary_init(Dictionary *dictionary)
{
    *dictionary = (Dictionary){
        .entries = g_new(Span, FIRST_SLOTS / SLOTS_PER_ENTRY),
        .slots = g_new0(DictionarySlot, FIRST_SLOTS),
        .mask = FIRST_SLOTS - 1,
        .seed = (uint64_t)g_random_int() << 32 | g_random_int(),
        .text = g_string_chunk_new(TEXT_CHUNK),
    };
}

void dictionary_destroy(Dictionary *dictionary)
{
    g_free(dictionary->entries);
    g_free(dictionary->slots);
    g_string_chunk_free(dictionary->text);
}

void dictionary_clear(Dictionary *dictionary)
{
    size_t slots = (size_t)dictionary->mask + 1;
    if (slots > FIRST_SLOTS && dictionary->count < slots / 64) {
        /* It has outgrown its use: give the memory back rather than wipe it every time. */
        dictionary_destroy(dictionary);
        dictionary_init(dictionary);
        return;
    }
    memset(dictionary->slots, 0, slots * sizeof *dictionary->slots);
    dictionary->count = 0;
    g_string_chunk_clear(dictionary->text);
}

static void grow(Dictionary *dictionary)
{
    uint32_t mask = dictionary->mask * 2 + 1;
    DictionarySlot *slots = g_new0(DictionarySlot, (size_t)mask + 1);
    for (size_t old = 0; old <= dictionary->mask; old++) {
        DictionarySlot slot = dictionary->slots[old];
        if (slot.entry == 0)
            continue;
        uint32_t i = slot.check;
        while (slots[i & mask].entry != 0)
            i++;
        slots[i & mask] = slot;
    }
    g_free(dictionary->slots);
    dictionary->slots = slots;
    dictionary->mask = mask;
    dictionary->entries = g_renew(Span, dictionary->entries, (size_t)mask / SLOTS_PER_ENTRY + 1);
}

uint32_t dictionary_insert(Dictionary *dictionary, DictionarySlot *slot, uint32_t check, Span text)
{
    const char *copy = g_string_chunk_insert_len(dictionary->text, text.length ? text.data : "",
                                                 (gssize)text.length);
    uint32_t number = dictionary->count++;
    dictionary->entries[number] = (Span){copy, text.length};
    *slot = (DictionarySlot){check, number + 1};
    if (dictionary->count > dictionary->mask / SLOTS_PER_ENTRY)
        grow(dictionary);
    return number;
}
