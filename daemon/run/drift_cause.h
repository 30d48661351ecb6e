/* Says in an event's text what mostly made a cluster rise or fall. */
#pragma once

#include "daemon/history/options.h"
#include "store/events.h"

/* Compares `day` with the same weekday before it, and adds a sentence if one cause of a change in
 * `direction` (1 or -1) stands out. */
bool drift_cause_append(Event *event, Store *store, const HistoryOptions *options,
                        const ClusterRecord *record, Day day, int direction, GError **error);
