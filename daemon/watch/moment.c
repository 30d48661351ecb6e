#include "daemon/watch/moment.h"

#include <math.h>

/* A week has only two days of the one kind. */
static bool has_enough_days(const Moment *moment)
{
    return moment->like_count >= (moment->weekend ? 2 : 3);
}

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

Moment moment_at(Slot now, const Calendar *calendar, const Pulse *lines)
{
    int64_t last_second = slot_time(now) - 1;
    Day today = calendar_day_of(calendar, last_second);
    int32_t clock = calendar_clock_time(calendar, last_second);
    Moment moment = {.now = now, .weekend = is_weekend(today), .lines = lines};
    for (Day day = today - 1; day >= today - LOOK_BACK_DAYS; day--) {
        if (is_weekend(day) != moment.weekend || moment.like_count == MOST_LIKE_DAYS)
            continue;
        Slot then =
            slot_of(calendar_from_local(calendar, (int64_t)day * SECONDS_PER_DAY + clock) + 1);
        if (is_covered_at(lines, then - 1) && is_covered_at(lines, then - SLOTS_PER_HOUR))
            moment.like[moment.like_count++] = then;
    }
    return moment;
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

Reading moment_read(const Moment *moment, const Pulse *pulse, Measure measure, Slot length)
{
    Reading reading = {.seen = pulse_sum(pulse, measure, moment->now, length)};
    size_t count = moment->like_count;
    if (!has_enough_days(moment))
        return reading;
    double sorted[MOST_LIKE_DAYS];
    for (size_t i = 0; i < count; i++)
        insert_in_order(sorted, i, pulse_sum(pulse, measure, moment->like[i], length));
    reading.usual = median_of(sorted, count);
    reading.low = sorted[count > 3];
    return reading;
}

double moment_usual_failures(const Moment *moment, const Pulse *pulse, Slot length)
{
    if (!has_enough_days(moment))
        return NAN;
    double sorted[MOST_LIKE_DAYS];
    for (size_t i = 0; i < moment->like_count; i++) {
        double sessions = pulse_sum(pulse, MEASURE_SESSIONS, moment->like[i], length);
        double failures = pulse_sum(pulse, MEASURE_FAILURES, moment->like[i], length);
        insert_in_order(sorted, i, fmin(1, failures / fmax(sessions, 1)));
    }
    return median_of(sorted, moment->like_count);
}
