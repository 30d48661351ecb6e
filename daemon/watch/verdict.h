/* Whether one pulse is in trouble at one moment. Nothing here remembers anything. */
#pragma once

#include "daemon/watch/moment.h"
#include "store/alerts.h"

typedef struct {
    double drop;
    Slot over;
} Limits;

typedef struct {
    bool found; /* the rest means nothing without it */
    AlertKind kind;
    Slot length; /* of the stretch that the figures are for */
    double sessions, usual_sessions;
    double failures, usual_failure_share;
} Verdict;

Verdict verdict_errors(const Moment *moment, const Pulse *pulse, Limits limits);
Verdict verdict_dropped(const Moment *moment, const Pulse *pulse, Limits limits);

/* Of an incident that was raised at `since`. */
Verdict verdict_recovered(const Moment *moment, const Pulse *pulse, Limits limits, Slot since);

/* `habit` is the pulse that tells what is usual for `source`. */
Verdict verdict_silent(const Moment *moment, const Pulse *source, const Pulse *habit);

/* Whether a pause in the source's lines may be why sessions are missing from the last `over`. */
bool verdict_interrupted(const Moment *moment, const Pulse *source, const Pulse *habit, Slot over);
