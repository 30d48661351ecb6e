/* The first half of a roll-up: finding the stale days and rebuilding them from their hits. */
#pragma once

#include <stdatomic.h>

#include "daemon/history/options.h"
#include "daemon/history/summaries.h"
#include "store/store.h"

typedef struct {
    DayTotals totals;                 /* with no hits when the day no longer has any */
    GBytes *sequences;                /* nullptr when it has no sessions */
    GBytes *summaries[SUMMARY_COUNT]; /* encoded Tallies; nullptr where empty */
} RebuiltDay;

/* A RebuiltDay, oldest first, for each day that a block with `after` < id <= `through` touches,
 * unless it is frozen.
 * Once `*stop` is set the rest are left unbuilt, and the result is of no use. */
GArray *rollup_rebuild_days(Store *store, const HistoryOptions *options, int64_t after,
                            int64_t through, const atomic_bool *stop, GError **error);

/* nullptr when the day is not among them. */
const RebuiltDay *rollup_find_day(const GArray *rebuilt, Day day);
