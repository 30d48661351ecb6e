/* Reads the sessions of many days from their hits, on all cores. */
#pragma once

#include <stdatomic.h>

#include "daemon/history/options.h"
#include "store/block_source.h"
#include "store/session.h"

typedef struct {
    BlockSource blocks;
    const HistoryOptions *options;
    const GArray *days; /* DayTotals, oldest first */
    const atomic_bool
        *stop; /* may be nullptr; once it is set, the days that are left are skipped */
} SessionScan;

/* Calls `visit` for each session, robots included. `contexts` is an array with an element of
 * `context_size` bytes for each of parallel_workers(), and each thread is given its own. One
 * thread sees all of a day; which one is left to chance. */
bool session_scan(const SessionScan *scan, SessionVisitor *visit, void *contexts,
                  size_t context_size, GError **error);
