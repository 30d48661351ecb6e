/* What needs attention, for /v1/status. */
#pragma once

#include "api/route.h"
#include "store/history.h"
#include "store/sources.h"

/* A new array of sentences. `days` holds the DayTotals of every day, oldest first. */
json_t *warnings_gather(const Call *call, const ReadingStatus *reading, const HistoryState *history,
                        const GArray *days, GError **error);
