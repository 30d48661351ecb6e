#include "store/alerts.h"
#include "api/route.h"

static const Column alert_columns[] = {
    {"time", COLUMN_TIME, "When it was raised."},
    {"day", COLUMN_DAY, "The day of that moment."},
    {"kind", COLUMN_TEXT, "What was noticed.", .values = alert_kind_names},
    {"watch", COLUMN_TEXT, "\"site\", a section, a watch's name or a source."},
    {"title", COLUMN_TEXT, "What happened, in a few words."},
    {"text", COLUMN_TEXT, "The same as a sentence with figures."},
    {"tags", COLUMN_TEXT, "Its kind and its watch, with a comma between them."},
    {"score", COLUMN_REAL, "The share of sessions that were missing or met an error.",
     .nullable = true},
    {"open", COLUMN_BOOLEAN, "Whether its incident still lasts."},
    {"replay", COLUMN_BOOLEAN, "Whether it was found afterwards, and so was not sent."},
    {},
};

static void add_alert(Call *call, const Alert *alert)
{
    const char *kind = alert_kind_names[alert->kind];
    g_autofree char *tags = g_strjoin(",", kind, alert->watch, nullptr);
    call_add(call, (Cell[]){
                       {.integer = alert->time},
                       {.integer = calendar_day_of(call->context->history->calendar, alert->time)},
                       {.text = kind},
                       {.text = alert->watch},
                       {.text = alert->title},
                       {.text = alert->text},
                       {.text = tags},
                       {.real = alert->score},
                       {.integer = alert->open},
                       {.integer = alert->replay},
                   });
}

static bool list_alerts(Call *call, GError **error)
{
    const Arguments *arguments = &call->arguments;
    const Calendar *calendar = call->context->history->calendar;
    TimeRange range = {calendar_day_start(calendar, arguments->first_day),
                       calendar_day_start(calendar, arguments->last_day + 1) - 1};
    g_autoptr(GArray) alerts = store_load_alerts(call->store, range, error);
    for (guint i = 0; alerts && i < alerts->len; i++) {
        const Alert *alert = &g_array_index(alerts, Alert, i);
        if (!arguments->kinds || arguments->kinds & 1U << alert->kind)
            add_alert(call, alert);
    }
    return alerts != nullptr;
}

const Route route_alerts = {
    .method = "GET",
    .path = "/v1/alerts",
    .summary = "What the watches raised, oldest first.",
    .shape = SHAPE_SERIES,
    .parameters = {&parameter_from, &parameter_to, &parameter_alert_kind},
    .columns = alert_columns,
    .handle = list_alerts,
};
