/* Calendar days and what is counted on each. */
#pragma once

#include <stdint.h>

/* A date, as days since 1970-01-01. The time zone decides which seconds belong to it. */
typedef int32_t Day;

constexpr int DAY_MIN = -1;
constexpr int DAY_MAX = 2932897;
constexpr int DAY_TEXT_SIZE = 16;
constexpr int SECONDS_PER_DAY = 86400;

/* Writes YYYY-MM-DD and returns `text`. */
char *day_format(Day day, char text[DAY_TEXT_SIZE]);
bool day_parse(const char *text, Day *day);

typedef struct {
    Day day;
    int64_t hits;       /* with robots, after overlap is removed */
    int64_t page_views; /* with robots and repeats */
    int64_t sessions;   /* |G|: not robots, and with a page */
    int64_t bot_sessions;
    int64_t errors_4xx;
    int64_t errors_5xx;
} DayTotals;
