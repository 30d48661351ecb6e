/* Gives each distinct text a small number, in order of first appearance.
 * It belongs to one thread. The look-up is inline: it runs four times a line. */
#pragma once

#include <glib.h>
#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "store/span.h"

typedef struct {
    uint32_t check; /* the text's hash and the tag together */
    uint32_t entry; /* 1 + its number; 0 in an empty slot */
} DictionarySlot;

typedef struct {
    Span *entries; /* NUL-terminated copies that stay where they are */
    uint32_t count;

    DictionarySlot *slots;
    uint32_t mask;
    uint64_t seed; /* random, so that no log can be built to collide */
    GStringChunk *text;
} Dictionary;

void dictionary_init(Dictionary *dictionary);
void dictionary_destroy(Dictionary *dictionary);

/* Forgets every entry. */
void dictionary_clear(Dictionary *dictionary);

/* The slow half of dictionary_intern_hashed. */
uint32_t dictionary_insert(Dictionary *dictionary, DictionarySlot *slot, uint32_t check, Span text);

/* It also starts to fetch the text's slot. */
static inline uint32_t dictionary_hash(const Dictionary *dictionary, Span text)
{
    uint32_t hash = (uint32_t)XXH3_64bits_withSeed(text.data, text.length, dictionary->seed);
    __builtin_prefetch(&dictionary->slots[hash & dictionary->mask]);
    return hash;
}

/* Most texts are short: their two ends cover them, for less than a call costs. */
static inline bool dictionary_holds(const Dictionary *dictionary, uint32_t number, Span text)
{
    Span own = dictionary->entries[number];
    if (own.length != text.length)
        return false;
    if (text.length > 8 && text.length <= 16)
        return memcmp(own.data, text.data, 8) == 0 &&
               memcmp(own.data + own.length - 8, text.data + text.length - 8, 8) == 0;
    if (text.length > 16 && text.length <= 32)
        return memcmp(own.data, text.data, 16) == 0 &&
               memcmp(own.data + own.length - 16, text.data + text.length - 16, 16) == 0;
    return span_equal(own, text);
}

/* As dictionary_intern_tagged, for a caller that has the text's dictionary_hash. */
static inline uint32_t dictionary_intern_hashed(Dictionary *dictionary, Span text, uint32_t hash,
                                                uint32_t tag)
{
    /* An odd factor keeps tags apart, so equal text with an equal check has an equal tag. */
    uint32_t check = hash + tag * UINT32_C(0x9e3779b1);
    for (uint32_t i = check;; i++) {
        DictionarySlot *slot = &dictionary->slots[i & dictionary->mask];
        if (G_LIKELY(slot->check == check && slot->entry > 0) &&
            dictionary_holds(dictionary, slot->entry - 1, text))
            return slot->entry - 1;
        if (slot->entry == 0)
            return dictionary_insert(dictionary, slot, check, text);
    }
}

/* The number of the pair (text, tag). It is `count - 1` afterwards when the pair is new. */
static inline uint32_t dictionary_intern_tagged(Dictionary *dictionary, Span text, uint32_t tag)
{
    return dictionary_intern_hashed(dictionary, text, dictionary_hash(dictionary, text), tag);
}

static inline uint32_t dictionary_intern(Dictionary *dictionary, Span text)
{
    return dictionary_intern_tagged(dictionary, text, 0);
}
