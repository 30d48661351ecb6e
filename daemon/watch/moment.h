/* A moment that is judged, and what was usual at that time of day. */
#pragma once

#include "daemon/watch/pulse.h"
#include "store/calendar.h"

constexpr int LOOK_BACK_DAYS = 21;
constexpr int MOST_LIKE_DAYS = 10;

/* One time by the wall clock, on the earlier days of one kind. */
typedef struct {
    size_t count; /* 0 when there are too few */
    Slot moments[MOST_LIKE_DAYS];
} LikeDays;

typedef struct {
    Slot now;
    Slot midnight; /* the last before now */
    bool weekend;
    const Pulse *lines;
    LikeDays today, yesterday; /* those like now, and like midnight */
} Moment;

/* `lines` tells which days the logs cover. */
Moment moment_at(Slot now, const Calendar *calendar, const Pulse *lines);

/* Whether the logs cover the last `length` slots: those are not before the first line or after the
 * last, and not in a gap of a day or more. */
bool moment_is_covered(const Moment *moment, Slot length);

/* One measure over the last `length` slots. With too few like days, `usual` and `low` are 0. */
typedef struct {
    double seen;
    double usual; /* the like days' median */
    double low;   /* their least; of four or more, the least but one */
} Reading;

Reading moment_read(const Moment *moment, const Pulse *pulse, Measure measure, Slot length);

/* The like days' median share of sessions that failed; NAN with too few days. */
double moment_usual_failures(const Moment *moment, const Pulse *pulse, Slot length);
