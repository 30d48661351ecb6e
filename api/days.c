#include "api/route.h"
#include "store/history.h"

static const Column day_columns[] = {
    {"day", COLUMN_DAY, "A calendar day in the history's time zone."},
    {"hits", COLUMN_INTEGER, "Requests of every kind, with those of robots."},
    {"page_views", COLUMN_INTEGER, "Page views, with robots and repeats."},
    {"sessions", COLUMN_INTEGER, "Sessions that have a page and are not a robot's."},
    {"bot_sessions", COLUMN_INTEGER, "Sessions of robots, with or without a page."},
    {"errors_4xx", COLUMN_INTEGER, "Hits answered 400 to 499."},
    {"errors_5xx", COLUMN_INTEGER, "Hits answered 500 to 599."},
    {"finished", COLUMN_BOOLEAN, "Whether the day is over by the clock."},
    {},
};

static bool list_days(Call *call, GError **error)
{
    g_autoptr(GArray) days =
        store_load_days(call->store, call->arguments.first_day, call->arguments.last_day, error);
    for (size_t i = 0; days && i < days->len; i++) {
        const DayTotals *totals = &g_array_index(days, DayTotals, i);
        call_add(call, (Cell[]){
                           {.integer = totals->day},
                           {.integer = totals->hits},
                           {.integer = totals->page_views},
                           {.integer = totals->sessions},
                           {.integer = totals->bot_sessions},
                           {.integer = totals->errors_4xx},
                           {.integer = totals->errors_5xx},
                           {.integer = totals->day < call->today},
                       });
    }
    return days != nullptr;
}

const Route route_days = {
    .method = "GET",
    .path = "/v1/days",
    .summary = "The totals of every day with a hit, oldest first.",
    .shape = SHAPE_SERIES,
    .parameters = {&parameter_from, &parameter_to},
    .columns = day_columns,
    .handle = list_days,
};
