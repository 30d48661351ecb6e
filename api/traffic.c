#include "daemon/history/traffic.h"
#include "api/scan.h"
#include "api/sections.h"
#include "daemon/history/session_scan.h"
#include "daemon/history/summaries.h"
#include "daemon/math/parallel.h"
#include "store/history.h"
#include "store/tallies.h"

/* For some pages only, the hits must be read. */
constexpr int DEFAULT_SCANNED_DAYS = 7;
constexpr int MAX_SCANNED_DAYS = 366;

static const Column traffic_columns[] = {
    {"time", COLUMN_TIME, "The start of the hour or day."},
    {"sessions", COLUMN_INTEGER, "People's sessions whose first view of the pages fell in it."},
    {"page_views", COLUMN_INTEGER, "People's views of the pages, with repeats."},
    {"errors", COLUMN_INTEGER, "People's requests for them that were answered 400 to 599."},
    {},
};

typedef struct {
    const GArray *days;  /* DayTotals, oldest first */
    DayTraffic *traffic; /* of each */
} Series;

static int compare_day(const void *day, const void *totals)
{
    return *(const Day *)day - ((const DayTotals *)totals)->day;
}

static DayTraffic *traffic_on(const Series *series, Day day)
{
    const DayTotals *all = (const DayTotals *)series->days->data;
    const DayTotals *found = bsearch(&day, all, series->days->len, sizeof *all, compare_day);
    return &series->traffic[found - all];
}

/* Threads share the series, but never a day of it. */
typedef struct {
    const Series *series;
    TrafficFilter *filter;
} Worker;

static void add_session(const Session *session, void *context)
{
    const Worker *worker = context;
    traffic_add(traffic_on(worker->series, session->day), session, worker->filter);
}

static bool scan_days(const Call *call, const Series *series, const GArray *days, const char *glob,
                      GError **error)
{
    HistoryState state;
    if (!store_history_state(call->store, &state, error))
        return false;
    g_autofree Worker *workers = g_new(Worker, parallel_workers());
    for (unsigned i = 0; i < parallel_workers(); i++)
        workers[i] = (Worker){series, traffic_filter_new(glob, call->arguments.range)};
    SessionScan scan = {scan_blocks(call, state.rolled_through), call->context->history, days,
                        nullptr};
    bool scanned = session_scan(&scan, add_session, workers, sizeof *workers, error);
    for (unsigned i = 0; i < parallel_workers(); i++)
        traffic_filter_free(workers[i].filter);
    return scanned;
}

static void restore_hour([[maybe_unused]] Day day, Span key, const uint64_t *row, void *traffic)
{
    traffic_restore(traffic, key, row);
}

/* Reads the stored hours, and the hits of only those days that the range cuts. */
static bool count_site(const Call *call, const Series *series, GError **error)
{
    const Calendar *calendar = call->context->history->calendar;
    TimeRange range = call->arguments.range;
    g_autoptr(GArray) cut = g_array_new(false, false, sizeof(DayTotals));
    for (size_t i = 0; i < series->days->len; i++) {
        const DayTotals *totals = &g_array_index(series->days, DayTotals, i);
        if (range.first > calendar_day_start(calendar, totals->day) ||
            range.last < calendar_day_start(calendar, totals->day + 1) - 1)
            g_array_append_vals(cut, totals, 1);
        else if (!store_read_tallies(call->store, summary_name(SUMMARY_HOURS), TRAFFIC_WIDTH,
                                     totals->day, totals->day, restore_hour, &series->traffic[i],
                                     error))
            return false;
    }
    return cut->len == 0 || scan_days(call, series, cut, nullptr, error);
}

static bool is_silent(const Series *series)
{
    for (size_t i = 0; i < series->days->len; i++)
        if (memcmp(&series->traffic[i], &(DayTraffic){}, sizeof(DayTraffic)) != 0)
            return false;
    return true;
}

/* A page that fell silent is known, and has zeros to show. */
static bool count_pages(const Call *call, const Series *series, bool *known, GError **error)
{
    const GPtrArray *pages = call->arguments.pages;
    g_autoptr(GString) glob = g_string_new(pages->pdata[0]);
    for (size_t i = 1; i < pages->len; i++)
        g_string_append_printf(glob, " %s", (const char *)pages->pdata[i]);
    return scan_days(call, series, series->days, glob->str, error) &&
           (!is_silent(series) || sections_is_known(call, glob->str, series->days, known, error));
}

static void add_row(Call *call, int64_t time, const DayTraffic *traffic, size_t first, size_t end)
{
    Cell row[1 + TRAFFIC_WIDTH] = {{.integer = time}};
    for (size_t column = 0; column < TRAFFIC_WIDTH; column++) {
        uint64_t sum = 0;
        for (size_t hour = first; hour < end; hour++)
            sum += traffic->hours[hour][column];
        row[1 + column].integer = (int64_t)sum;
    }
    call_add(call, row);
}

static void add_day(Call *call, Day day, const DayTraffic *traffic)
{
    const Calendar *calendar = call->context->history->calendar;
    int64_t start = calendar_day_start(calendar, day);
    if (call->arguments.daily) {
        add_row(call, start, traffic, 0, TRAFFIC_MAX_HOURS);
        return;
    }
    int64_t last = MIN(calendar_day_start(calendar, day + 1) - 1, call->arguments.range.last);
    for (size_t hour = 0; hour < TRAFFIC_MAX_HOURS; hour++) {
        int64_t time = start + (int64_t)hour * TRAFFIC_HOUR;
        if (time + TRAFFIC_HOUR > call->arguments.range.first && time <= last &&
            time <= call->context->now)
            add_row(call, time, traffic, hour, hour + 1);
    }
}

/* Keeps the days within DEFAULT_SCANNED_DAYS of the newest. */
static void keep_newest(GArray *days)
{
    guint old = 0;
    while (old < days->len && g_array_index(days, DayTotals, old).day + DEFAULT_SCANNED_DAYS <=
                                  g_array_index(days, DayTotals, days->len - 1).day)
        old++;
    g_array_remove_range(days, 0, old);
}

static bool list_traffic(Call *call, GError **error)
{
    const Arguments *arguments = &call->arguments;
    bool whole_site = arguments->pages->len == 0, known = true;
    g_autoptr(GArray) days = store_load_days(call->store, arguments->first_day,
                                             MIN(arguments->last_day, call->today), error);
    if (!days || days->len == 0)
        return days != nullptr;
    if (!whole_site && arguments->first_day == DAY_MIN)
        keep_newest(days);
    if (!whole_site && days->len > MAX_SCANNED_DAYS)
        return call_refuse(error, HTTP_BAD_REQUEST,
                           "'from' and 'to' span %u days with hits; with 'page' the most is %d",
                           days->len, MAX_SCANNED_DAYS);
    g_autofree DayTraffic *traffic = g_new0(DayTraffic, days->len);
    Series series = {days, traffic};
    if (!(whole_site ? count_site(call, &series, error)
                     : count_pages(call, &series, &known, error)))
        return false;
    for (size_t i = 0; known && i < days->len; i++)
        add_day(call, g_array_index(days, DayTotals, i).day, &traffic[i]);
    return true;
}

const Route route_traffic = {
    .method = "GET",
    .path = "/v1/traffic",
    .summary = "People's traffic by hour or day, on the whole site or some pages, oldest first.",
    .shape = SHAPE_SERIES,
    .parameters = {&parameter_pages, &parameter_step, &parameter_from, &parameter_to},
    .columns = traffic_columns,
    .scans = true,
    .handle = list_traffic,
};
