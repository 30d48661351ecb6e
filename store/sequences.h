/* A day's group G: its distinct web access sequences, and how many sessions followed each. */
#pragma once

#include "store/packing.h"

typedef struct {
    uint32_t page_count;
    const char **pages;
    uint64_t *page_ids; /* page_hash of each */

    uint32_t count;
    uint32_t *sessions; /* per sequence */
    uint32_t *offsets;  /* sequence i is steps[offsets[i]] up to steps[offsets[i + 1]] */
    uint32_t *steps;    /* indexes into `pages` */

    char *text;  /* what `pages` points into, when the set owns it */
    size_t size; /* about how many bytes a decoded set takes */
} Sequences;

GBytes *sequences_encode(Packer *packer, const Sequences *sequences);
Sequences *sequences_decode(GBytes *data, GError **error);
void sequences_free(Sequences *sequences);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sequences, sequences_free)
