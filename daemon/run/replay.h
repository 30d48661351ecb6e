/* Which past days need a clustering run, so that each day's run follows from the day before's. */
#pragma once

#include "daemon/run/job.h"
#include "store/history.h"

/* The DayTotals of the days with sessions, from the first that needs a run up to and with the last
 * day of the window; empty when none does. `digest` is Run.settings. */
GArray *replay_plan(Store *store, const HistoryState *state, const char *digest,
                    const JobRequest *request, GError **error);
