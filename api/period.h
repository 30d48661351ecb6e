/* The ways in which a user can write the start or end of a range. */
#pragma once

#include "store/block.h"
#include "store/calendar.h"

/* The seconds that `text` stands for: all of a date, or the one second of an RFC 3339 time or of a
 * count of seconds or milliseconds since 1970. With no offset, it is read in the calendar's zone.
 */
bool period_parse(const Calendar *calendar, const char *text, TimeRange *period);
