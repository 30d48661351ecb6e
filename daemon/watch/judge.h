/* Turns the verdicts of one moment after another into incidents, so that each trouble is told once,
 * of the watch that it belongs to. */
#pragma once

#include "daemon/watch/activity.h"
#include "store/calendar.h"

typedef struct {
    Activity *activity;
    const Calendar *calendar;
    const GArray *streams; /* LiveStream */
    Slot heard_from;       /* a source whose last line is older is not missed */
    Slot senders_from;     /* before it, a sender may not yet have found the daemon */
} Judge;

/* Judges the moments from `first` to `last`. `alerts` holds each watch's last Alert before them,
 * and the new ones are appended. A recovery is a replay if its alert was. */
void judge_moments(const Judge *judge, Slot first, Slot last, GArray *alerts);
