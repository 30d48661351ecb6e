/* A seeded generator (SplitMix64) that gives the same numbers on every machine. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Seed it by setting `state`. */
typedef struct {
    uint64_t state;
} Random;

uint64_t random_next(Random *random);

/* From 0 up to, but not including, `limit`, which is above 0. */
uint64_t random_below(Random *random, uint64_t limit);

void random_shuffle(Random *random, uint32_t *items, size_t count);
