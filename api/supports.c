#include "api/supports.h"

#include "api/paths.h"
#include "api/scan.h"
#include "daemon/history/support.h"
#include "daemon/math/dynamic.h"

const Column support_columns[] = {
    {"day", COLUMN_DAY, "A day with sessions, today at the latest."},
    {"sessions", COLUMN_INTEGER, "The day's sessions that support it, each once."},
    {"support", COLUMN_REAL, "Their share of all the day's sessions."},
    {"version_dynamic", COLUMN_REAL, "The change from the row before, over the larger support."},
    {},
};

void supports_add_rows(Call *call, const GArray *supports)
{
    double before = 0;
    for (size_t i = 0; i < supports->len; i++) {
        const DaySupport *day = &g_array_index(supports, DaySupport, i);
        double support = (double)day->sessions / day->group_size;
        if (day->day >= call->arguments.first_day && day->day <= call->arguments.last_day)
            call_add(call, (Cell[]){
                               {.integer = day->day},
                               {.integer = day->sessions},
                               {.real = support},
                               {.real = i ? version_dynamic(before, support) : 0},
                           });
        before = support;
    }
}

/* The days to read: the call's range up to today, and the day with sessions before it. */
static bool find_days(const Call *call, Day *first, Day *last, GError **error)
{
    *first = call->arguments.first_day;
    *last = MIN(call->arguments.last_day, call->today);
    g_autoptr(GArray) earlier = store_load_observed_days(call->store, DAY_MIN, *first - 1, error);
    if (earlier && earlier->len > 0)
        *first = g_array_index(earlier, DayTotals, earlier->len - 1).day;
    return earlier != nullptr;
}

static bool list_path_history(Call *call, GError **error)
{
    PathId id;
    int64_t slot = -1;
    if (path_id_parse(call->key, &id) && !store_find_path_slot(call->store, id, &slot, error))
        return false;
    if (slot < 0)
        return paths_refuse_unknown(call, error);
    Day first, last;
    if (!find_days(call, &first, &last, error))
        return false;
    g_autoptr(GArray) supports =
        store_load_path_histories(call->store, &(size_t){(size_t)slot}, 1, first, last, error);
    if (supports)
        supports_add_rows(call, supports);
    return supports != nullptr;
}

typedef struct {
    const GPtrArray *pages;
    const GArray *days;
    GArray *supports; /* of each day */
} Counting;

static void count_support(const Sequences *day, size_t index, unsigned, void *context)
{
    const Counting *counting = context;
    const GPtrArray *pages = counting->pages;
    const DayTotals *totals = &g_array_index(counting->days, DayTotals, index);
    g_array_index(counting->supports, DaySupport, index) = (DaySupport){
        .day = totals->day,
        .sessions = support_of(day, (const char *const *)pages->pdata, pages->len),
        .group_size = (uint32_t)totals->sessions,
    };
}

static GArray *count_supports(const Call *call, const GArray *days, GError **error)
{
    g_autoptr(GArray) supports = g_array_new(false, false, sizeof(DaySupport));
    Counting counting = {call->arguments.pages, days, g_array_set_size(supports, days->len)};
    return scan_each_day(call, days, count_support, &counting, error) ? g_steal_pointer(&supports)
                                                                      : nullptr;
}

static bool list_support(Call *call, GError **error)
{
    Day first, last;
    if (!find_days(call, &first, &last, error))
        return false;
    g_autoptr(GArray) days = store_load_observed_days(call->store, first, last, error);
    g_autoptr(GArray) supports = days ? count_supports(call, days, error) : nullptr;
    if (supports)
        supports_add_rows(call, supports);
    return supports != nullptr;
}

const Route route_path_history = {
    .method = "GET",
    .path = "/v1/paths/{id}/history",
    .summary = "A tracked path's support on each day, oldest first.",
    .shape = SHAPE_SERIES,
    .parameters = {&parameter_from, &parameter_to},
    .columns = support_columns,
    .handle = list_path_history,
};

const Route route_support = {
    .method = "GET",
    .path = "/v1/support",
    .summary = "The support of any sequence of pages on each day, oldest first.",
    .shape = SHAPE_SERIES,
    .parameters = {&parameter_page, &parameter_from, &parameter_to},
    .columns = support_columns,
    .scans = true,
    .handle = list_support,
};
