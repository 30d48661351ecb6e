#include "daemon/classify/ranking.h"

#include <glib.h>
#include <string.h>

constexpr int DIGIT_BITS = 8;
constexpr int DIGIT_COUNT = 1 << DIGIT_BITS;

/* So few are sorted sooner one by one. */
constexpr int FEW = 32;

/* A whole number that rises with the value. */
static uint64_t key_of(double value)
{
    value += 0.0; /* makes both zeros one */
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

static void insert_each(Ranked *ranked, size_t count)
{
    for (size_t next = 1; next < count; next++) {
        Ranked moving = ranked[next];
        size_t place = next;
        for (; place > 0 && ranked[place - 1].value > moving.value; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = moving;
    }
}

/* A radix sort, from the highest bits in which the keys differ. */
static void sort_by_digits(Ranked *ranked, Ranked *spare, size_t count)
{
    if (count <= FEW) {
        insert_each(ranked, count);
        return;
    }
    uint64_t first = key_of(ranked->value), differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= first ^ key_of(ranked[i].value);
    if (differing == 0)
        return;
    int shift = MAX(64 - __builtin_clzll(differing) - DIGIT_BITS, 0);
    uint32_t places[DIGIT_COUNT + 1] = {};
    for (size_t i = 0; i < count; i++)
        places[(key_of(ranked[i].value) >> shift) % DIGIT_COUNT + 1]++;
    for (size_t digit = 1; digit < DIGIT_COUNT; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        spare[places[(key_of(ranked[i].value) >> shift) % DIGIT_COUNT]++] = ranked[i];
    memcpy(ranked, spare, count * sizeof *ranked);
    for (size_t digit = 0, start = 0; start < count; start = places[digit++])
        if (places[digit] - start > 1)
            sort_by_digits(ranked + start, spare, places[digit] - start);
}

void ranking_sort(Ranked *ranked, size_t count)
{
    g_autofree Ranked *spare = g_new(Ranked, count);
    sort_by_digits(ranked, spare, count);
}
