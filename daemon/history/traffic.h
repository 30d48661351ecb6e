/* People's sessions, page views and errors in each hour of a day. */
#pragma once

#include "store/block.h"
#include "store/session.h"
#include "store/tally.h"

constexpr int TRAFFIC_HOUR = 3600;

/* The longest day there can be: the one that a zone repeats when it crosses the date line. */
#define TRAFFIC_MAX_HOURS 48

enum {
    TRAFFIC_SESSIONS, /* each in the hour of its first page view, so hours add up to days */
    TRAFFIC_PAGE_VIEWS,
    TRAFFIC_ERRORS,
    TRAFFIC_WIDTH,
};

typedef struct {
    uint64_t hours[TRAFFIC_MAX_HOURS][TRAFFIC_WIDTH]; /* since the day began */
} DayTraffic;

/* Chooses the hits that count. It belongs to one thread. */
typedef struct TrafficFilter TrafficFilter;

/* `glob`, which is for page_matches or nullptr for every page, must outlive the filter. */
TrafficFilter *traffic_filter_new(const char *glob, TimeRange range);
void traffic_filter_free(TrafficFilter *filter);

/* Every hit counts when `filter` is nullptr. */
void traffic_add(DayTraffic *day, const Session *session, TrafficFilter *filter);

/* Moves the hours that are not empty to a tally of TRAFFIC_WIDTH. */
void traffic_move_to_tally(DayTraffic *day, Tally *tally);

/* Takes back one row of such a tally. */
void traffic_restore(DayTraffic *day, Span key, const uint64_t *row);
