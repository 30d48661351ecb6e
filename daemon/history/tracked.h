/* Chooses the tracked paths of a window, and counts them on each day. */
#pragma once

#include "daemon/history/options.h"
#include "store/path.h"
#include "store/sequences.h"

/* Where the days' sequences come from. Several threads call its functions at once. */
typedef struct {
    Sequences *(*load)(void *context, Day day, GError **error);
    void *context;

    /* The paths that were tracked before, under the same options, or nullptr. A day that has not
     * changed since has a count for each. */
    const PathSet *counted;
    bool (*has_changed)(void *context, Day day);
    bool (*load_counts)(void *context, Day day, uint32_t *counts, GError **error);
} SequenceSource;

/* The history of the window that ends at `last_day`. `days` are its days with sessions, oldest
 * first. */
History *tracked_history(const HistoryOptions *options, const SequenceSource *source,
                         const DayTotals *days, size_t day_count, Day last_day, GError **error);

/* Receives one day's count of each path. Several threads call it at once, each with its own
 * `worker`, which is below parallel_workers(). */
typedef void CountsVisitor(size_t day_index, unsigned worker, const uint32_t *counts,
                           void *context);

/* Counts `paths` on each of `days`, which must have sessions. */
bool tracked_count(const PathSet *paths, const SequenceSource *source, const DayTotals *days,
                   size_t day_count, CountsVisitor *visit, void *context, GError **error);
