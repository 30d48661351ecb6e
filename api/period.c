#include "api/period.h"

#include "store/hit.h"

/* As seconds this is the year 5138, and as milliseconds 1973. */
constexpr int64_t FIRST_MILLISECOND_COUNT = 100000000000;
#define DATE_LENGTH (sizeof "2000-01-01" - 1)

static bool parse_epoch(const char *text, int64_t *time)
{
    guint64 count;
    if (!g_ascii_string_to_unsigned(text, 10, 0, HIT_TIME_LIMIT * 1000, &count, nullptr))
        return false;
    *time = (int64_t)(count >= FIRST_MILLISECOND_COUNT ? count / 1000 : count);
    return true;
}

/* With a nullptr `zone`, the text must have an offset. */
static bool parse_iso8601(const char *text, GTimeZone *zone, int64_t *time)
{
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(text, zone);
    if (moment)
        *time = g_date_time_to_unix(moment);
    return moment != nullptr;
}

static bool parse_date(const Calendar *calendar, const char *text, TimeRange *period)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autofree char *midnight = g_strconcat(text, "T00:00:00", nullptr);
    int64_t time;
    if (!parse_iso8601(midnight, utc, &time))
        return false;
    Day day = (Day)CLAMP(time / SECONDS_PER_DAY, DAY_MIN, DAY_MAX - 1);
    *period =
        (TimeRange){calendar_day_start(calendar, day), calendar_day_start(calendar, day + 1) - 1};
    return true;
}

static bool parse_time(const Calendar *calendar, const char *text, int64_t *time)
{
    if (strlen(text) <= DATE_LENGTH)
        return false;
    g_autofree char *spelled = g_ascii_strup(text, -1);
    /* An offset's "+" arrives as a space unless the client escaped it. */
    g_strdelimit(spelled + DATE_LENGTH + 1, " ", '+');
    if (parse_iso8601(spelled, nullptr, time))
        return true;
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    if (!parse_iso8601(spelled, utc, time))
        return false;
    *time = calendar_from_local(calendar, *time);
    return true;
}

bool period_parse(const Calendar *calendar, const char *text, TimeRange *period)
{
    int64_t time;
    if (!parse_epoch(text, &time) && !parse_time(calendar, text, &time))
        return parse_date(calendar, text, period);
    period->first = period->last = CLAMP(time, -SECONDS_PER_DAY, HIT_TIME_LIMIT - 1);
    return true;
}
