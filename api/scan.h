/* What a route that `scans` reads day by day. Past the call's deadline, each read refuses it. */
#pragma once

#include "api/route.h"
#include "store/block_source.h"
#include "store/history.h"
#include "store/tally.h"

/* Sets the error of a scan that took too long, and returns false. */
bool scan_refuse_late(GError **error);

Sequences *scan_sequences(const Call *call, Day day, GError **error);

/* Visits each of `days` (DayTotals) with its index. All cores do so at once, in no fixed order. */
typedef void DayVisitor(const Sequences *day, size_t index, unsigned worker, void *context);
bool scan_each_day(const Call *call, const GArray *days, DayVisitor *visit, void *context,
                   GError **error);

/* The sum of what `count` adds for each day. The cores share `context`, and none of the tallies. */
typedef void DayCounter(const Sequences *day, Tally *sums, void *context);
Tally *scan_sum_days(const Call *call, const GArray *days, size_t width, DayCounter *count,
                     void *context, GError **error);

/* The blocks with id <= `through`. It lasts as long as the call. */
BlockSource scan_blocks(const Call *call, int64_t through);
