/* Events in words. Each function gives a whole Event, whose texts the caller takes over. */
#pragma once

#include "daemon/cluster/drift.h"
#include "daemon/cluster/lineage.h"
#include "store/events.h"
#include "store/tracks.h"

/* `back` is for a cluster that had ended. */
Event words_for_birth(const ClusterRecord *record, Day day, bool back);
Event words_for_death(const Track *track, Day day);

/* `share` is the part's share in the sessions of the whole. */
Event words_for_split(const Track *part, const Track *rest, Day day, double share);
Event words_for_merge(const Track *part, const Track *whole, Day day, double share);

/* `kind` is EVENT_GREW or EVENT_SHRANK. */
Event words_for_resize(const Track *track, EventKind kind, const Kin *kin, Day day);
Event words_for_shift(const Track *track, const Shift *shift);
