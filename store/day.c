#include "store/day.h"

#include <glib.h>
#include <string.h>
#include <time.h>

char *day_format(Day day, char text[DAY_TEXT_SIZE])
{
    time_t midnight = (time_t)day * SECONDS_PER_DAY;
    struct tm date;
    if (!gmtime_r(&midnight, &date) || strftime(text, DAY_TEXT_SIZE, "%Y-%m-%d", &date) == 0)
        text[0] = '\0';
    return text;
}

bool day_parse(const char *text, Day *day)
{
    struct tm date = {};
    const char *end = strptime(text, "%Y-%m-%d", &date);
    if (!end || *end || strspn(text, "0123456789") != 4 ||
        !g_date_valid_dmy((GDateDay)date.tm_mday, date.tm_mon + 1, date.tm_year + 1900))
        return false;
    *day = (Day)(timegm(&date) / SECONDS_PER_DAY);
    return true;
}
