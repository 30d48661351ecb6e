/* Which seconds belong to which day, in one time zone. Any thread may use a Calendar. */
#pragma once

#include <glib.h>

#include "store/day.h"

typedef struct Calendar Calendar;

/* `zone` is a name such as Europe/Paris, or an offset such as +02:00. nullptr when it is neither.
 */
Calendar *calendar_new(const char *zone);
void calendar_free(Calendar *calendar);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Calendar, calendar_free)

/* The name of this machine's zone. The caller frees it. */
char *calendar_local_zone();

Day calendar_day_of(const Calendar *calendar, int64_t time);

/* A day's first second. It ends where the next day starts. */
int64_t calendar_day_start(const Calendar *calendar, Day day);

/* What a clock on the wall shows at `time`, in seconds since midnight. */
int32_t calendar_clock_time(const Calendar *calendar, int64_t time);

/* The moment at which wall clocks showed `local`, given as if it were UTC. */
int64_t calendar_from_local(const Calendar *calendar, int64_t local);
