/* Counts a set of paths on day after day. Where a day has counts for an earlier set, only the
 * newcomers are looked for in its sequences: from one day to the next, those are few. */
#pragma once

#include "store/path.h"
#include "store/sequences.h"

typedef struct Recount Recount;

/* `paths` must outlive it; `earlier` may be nullptr. Up to `workers` threads may use it at once. */
Recount *recount_new(const PathSet *paths, const PathSet *earlier, unsigned workers);
void recount_free(Recount *recount);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recount, recount_free)

/* Sets counts[i] for the i-th path. `known` has the day's counts of the earlier set, or is nullptr.
 */
void recount_day(Recount *recount, unsigned worker, const Sequences *day, const uint32_t *known,
                 uint32_t *counts);
