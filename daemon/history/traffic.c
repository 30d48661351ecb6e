#include "daemon/history/traffic.h"

#include <stdio.h>

#include "daemon/history/pages.h"
#include "store/id_map.h"

struct TrafficFilter {
    const char *glob;
    TimeRange range;
    IdMap pages;
    GArray *fits; /* bool, for each of `pages` */
};

TrafficFilter *traffic_filter_new(const char *glob, TimeRange range)
{
    TrafficFilter *filter = g_new(TrafficFilter, 1);
    *filter = (TrafficFilter){glob, range, .fits = g_array_new(false, false, sizeof(bool))};
    id_map_init(&filter->pages);
    return filter;
}

void traffic_filter_free(TrafficFilter *filter)
{
    id_map_destroy(&filter->pages);
    g_array_unref(filter->fits);
    g_free(filter);
}

static bool admits_page(TrafficFilter *filter, const Request *request)
{
    if (!filter->glob)
        return true;
    uint32_t number = id_map_intern(&filter->pages, request->page_id);
    if (number == filter->fits->len) {
        bool fits = page_matches(filter->glob, request->page);
        g_array_append_val(filter->fits, fits);
    }
    return g_array_index(filter->fits, bool, number);
}

static bool admits_time(const TrafficFilter *filter, int64_t time)
{
    return time >= filter->range.first && time <= filter->range.last;
}

static uint64_t *hour_of(DayTraffic *day, const SessionHit *hit)
{
    return day->hours[MIN(hit->second / TRAFFIC_HOUR, TRAFFIC_MAX_HOURS - 1)];
}

/* Most sessions lie within one hour and have no error, and need not be gone through. */
static bool add_at_once(DayTraffic *day, const Session *session)
{
    uint64_t *hour = hour_of(day, session->hits);
    if (session->errors > 0 || hour != hour_of(day, &session->hits[session->hit_count - 1]))
        return false;
    hour[TRAFFIC_SESSIONS] += session->page_views > 0;
    hour[TRAFFIC_PAGE_VIEWS] += session->page_views;
    return true;
}

void traffic_add(DayTraffic *day, const Session *session, TrafficFilter *filter)
{
    if (session->bot || (!filter && add_at_once(day, session)))
        return;
    bool begun = false;
    for (size_t i = 0; i < session->hit_count; i++) {
        const SessionHit *hit = &session->hits[i];
        bool failed = hit->status >= FIRST_ERROR_STATUS && hit->status < 600;
        if ((!hit->page_view && !failed) ||
            (filter && !admits_page(filter, &session->requests[hit->request])))
            continue;
        if (!filter || admits_time(filter, session->day_start + hit->second)) {
            uint64_t *hour = hour_of(day, hit);
            hour[TRAFFIC_SESSIONS] += hit->page_view && !begun;
            hour[failed ? TRAFFIC_ERRORS : TRAFFIC_PAGE_VIEWS]++;
        }
        begun |= hit->page_view;
    }
}

void traffic_move_to_tally(DayTraffic *day, Tally *tally)
{
    for (unsigned hour = 0; hour < TRAFFIC_MAX_HOURS; hour++) {
        const uint64_t *counts = day->hours[hour];
        if (counts[TRAFFIC_PAGE_VIEWS] == 0 && counts[TRAFFIC_ERRORS] == 0)
            continue;
        char key[sizeof G_STRINGIFY(TRAFFIC_MAX_HOURS)];
        snprintf(key, sizeof key, "%u", hour);
        memcpy(tally_row(tally, span_of(key)), counts, sizeof day->hours[hour]);
    }
    *day = (DayTraffic){};
}

void traffic_restore(DayTraffic *day, Span key, const uint64_t *row)
{
    guint64 hour;
    if (g_ascii_string_to_unsigned(key.data, 10, 0, TRAFFIC_MAX_HOURS - 1, &hour, nullptr))
        memcpy(day->hours[hour], row, sizeof day->hours[hour]);
}
