#include "daemon/history/census.h"

#include <math.h>

/* Hashes that share a counter add up, so none is taken for rarer than it is. */
constexpr unsigned COUNTERS = 1u << 24;

/* In a crowd, all are rare but those of the fullest counters. */
constexpr int COMMON_COUNTERS = 100000;

struct Census {
    unsigned common; /* the count from which a hash is not rare */
    uint8_t counts[COUNTERS];
};

Census *census_new()
{
    return g_new0(Census, 1);
}

void census_free(Census *census)
{
    g_free(census);
}

void census_add(Census *census, uint64_t hash, uint32_t count)
{
    uint8_t *counter = &census->counts[hash % COUNTERS];
    *counter = (uint8_t)MIN((uint64_t)*counter + count, UINT8_MAX);
}

bool census_finish(Census *census)
{
    uint32_t with_count[UINT8_MAX + 1] = {};
    for (size_t i = 0; i < COUNTERS; i++)
        if (census->counts[i] > 0)
            with_count[census->counts[i]]++;
    uint32_t in_use = 0;
    unsigned common = UINT8_MAX;
    for (unsigned count = UINT8_MAX; count > 0; count--) {
        in_use += with_count[count];
        if (in_use <= COMMON_COUNTERS)
            common = count;
    }
    bool crowded = in_use > -expm1(-(double)CENSUS_CROWD / COUNTERS) * COUNTERS;
    census->common = crowded ? common : 0;
    return crowded;
}

bool census_is_rare(const Census *census, uint64_t hash)
{
    return census->counts[hash % COUNTERS] < census->common;
}
