#include "daemon/watch/moment.h"

#include <math.h>

constexpr int FEWEST_WEEKDAYS = 3;
constexpr int FEWEST_WEEKEND_DAYS = 2;

static bool is_weekend(Day day)
{
    int since_monday = (day + 3) % 7;
    return since_monday >= 5;
}

static bool is_covered_at(const Pulse *lines, Slot slot)
{
    Slot before = pulse_last_before(lines, slot + 1), after = pulse_first_from(lines, slot);
    return before != SLOT_NONE && after != SLOT_NONE && after - before < SLOTS_PER_DAY;
}

static LikeDays like_days(Slot end, const Calendar *calendar, const Pulse *lines)
{
    int64_t last_second = slot_time(end) - 1;
    Day own = calendar_day_of(calendar, last_second);
    int32_t clock = calendar_clock_time(calendar, last_second);
    LikeDays like = {};
    for (Day day = own - 1; day >= own - LOOK_BACK_DAYS && like.count < MOST_LIKE_DAYS; day--) {
        if (is_weekend(day) != is_weekend(own))
            continue;
        Slot then =
            slot_of(calendar_from_local(calendar, (int64_t)day * SECONDS_PER_DAY + clock) + 1);
        if (is_covered_at(lines, then - 1) && is_covered_at(lines, then - SLOTS_PER_HOUR))
            like.moments[like.count++] = then;
    }
    if (like.count < (is_weekend(own) ? FEWEST_WEEKEND_DAYS : FEWEST_WEEKDAYS))
        like.count = 0;
    return like;
}

Moment moment_at(Slot now, const Calendar *calendar, const Pulse *lines)
{
    Day today = calendar_day_of(calendar, slot_time(now) - 1);
    Slot midnight = slot_of(calendar_day_start(calendar, today));
    return (Moment){
        .now = now,
        .midnight = midnight,
        .weekend = is_weekend(today),
        .lines = lines,
        .today = like_days(now, calendar, lines),
        .yesterday = like_days(midnight, calendar, lines),
    };
}

bool moment_is_covered(const Moment *moment, Slot length)
{
    return is_covered_at(moment->lines, moment->now - 1) &&
           is_covered_at(moment->lines, moment->now - length);
}

static void insert_in_order(double *values, size_t count, double value)
{
    for (; count > 0 && values[count - 1] > value; count--)
        values[count] = values[count - 1];
    values[count] = value;
}

/* Of two days either may be the odd one, and the lower count raises no false alarm. */
static double median_of(const double *sorted, size_t count)
{
    return count == 2 ? sorted[0] : (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

static void add_usual(Reading *reading, const LikeDays *like, const Pulse *pulse, Measure measure,
                      Slot length)
{
    if (like->count == 0 || length == 0)
        return;
    double sorted[MOST_LIKE_DAYS];
    for (size_t i = 0; i < like->count; i++)
        insert_in_order(sorted, i, pulse_sum(pulse, measure, like->moments[i], length));
    reading->usual += median_of(sorted, like->count);
    reading->low += sorted[like->count > 3];
}

/* Each side of midnight has its own like days: a Monday begins with the end of a Sunday. */
Reading moment_read(const Moment *moment, const Pulse *pulse, Measure measure, Slot length)
{
    Reading reading = {.seen = pulse_sum(pulse, measure, moment->now, length)};
    Slot today = MIN(length, moment->now - moment->midnight);
    add_usual(&reading, &moment->today, pulse, measure, today);
    add_usual(&reading, &moment->yesterday, pulse, measure, length - today);
    return reading;
}

double moment_usual_failures(const Moment *moment, const Pulse *pulse, Slot length)
{
    const LikeDays *like = &moment->today;
    if (like->count == 0)
        return NAN;
    double sorted[MOST_LIKE_DAYS];
    for (size_t i = 0; i < like->count; i++) {
        double sessions = pulse_sum(pulse, MEASURE_SESSIONS, like->moments[i], length);
        double failures = pulse_sum(pulse, MEASURE_FAILURES, like->moments[i], length);
        insert_in_order(sorted, i, fmin(1, failures / fmax(sessions, 1)));
    }
    return median_of(sorted, like->count);
}
