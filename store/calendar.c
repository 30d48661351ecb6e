#include "store/calendar.h"

#include <string.h>

/* No zone is further than this from UTC. */
constexpr int WIDEST_OFFSET = 26 * 3600;

struct Calendar {
    GTimeZone *zone;
};

Calendar *calendar_new(const char *zone)
{
    GTimeZone *found = *zone ? g_time_zone_new_identifier(zone) : nullptr;
    if (!found)
        return nullptr;
    Calendar *calendar = g_new(Calendar, 1);
    calendar->zone = found;
    return calendar;
}

void calendar_free(Calendar *calendar)
{
    if (!calendar)
        return;
    g_time_zone_unref(calendar->zone);
    g_free(calendar);
}

char *calendar_local_zone()
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_local();
    const char *name = g_time_zone_get_identifier(zone);
    const char *folder = strstr(name, "zoneinfo/");
    return g_strdup(folder ? folder + strlen("zoneinfo/") : name + (*name == ':'));
}

static int64_t local_time(const Calendar *calendar, int64_t time)
{
    int interval = g_time_zone_find_interval(calendar->zone, G_TIME_TYPE_UNIVERSAL, time);
    return time + g_time_zone_get_offset(calendar->zone, interval);
}

static Day date_of(int64_t local)
{
    return (Day)(local / SECONDS_PER_DAY - (local % SECONDS_PER_DAY < 0));
}

int64_t calendar_from_local(const Calendar *calendar, int64_t local)
{
    /* The offset before a change of the clocks is the earlier reading of a repeated hour, and
     * moves a skipped hour forward. */
    int64_t before = local - WIDEST_OFFSET, after = local + WIDEST_OFFSET;
    int64_t early = local - (local_time(calendar, before) - before);
    int64_t late = local - (local_time(calendar, after) - after);
    return local_time(calendar, early) == local || local_time(calendar, late) != local ? early
                                                                                       : late;
}

int64_t calendar_day_start(const Calendar *calendar, Day day)
{
    return calendar_from_local(calendar, (int64_t)day * SECONDS_PER_DAY);
}

Day calendar_day_of(const Calendar *calendar, int64_t time)
{
    /* Clocks that go back across midnight show the old date again; the day has begun all the same.
     */
    Day day = date_of(local_time(calendar, time));
    return day + (time >= calendar_day_start(calendar, day + 1));
}

int32_t calendar_clock_time(const Calendar *calendar, int64_t time)
{
    int64_t local = local_time(calendar, time);
    return (int32_t)(local - (int64_t)date_of(local) * SECONDS_PER_DAY);
}
