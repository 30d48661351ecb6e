#include "api/runs.h"
#include "store/events.h"

static const Column event_columns[] = {
    {"time", COLUMN_TIME, "The start of its day."},
    {"day", COLUMN_DAY, "The day of the run that noticed it."},
    {"kind", COLUMN_TEXT, "What happened.", .values = event_kind_names},
    {"cluster", COLUMN_PATH_ID, "The cluster that it happened to."},
    {"related", COLUMN_PATH_ID, "The cluster that it split from or took in; otherwise null.",
     .nullable = true},
    {"title", COLUMN_TEXT, "What happened, in a few words."},
    {"text", COLUMN_TEXT, "The same as a sentence with figures."},
    {"tags", COLUMN_TEXT, "Its kind and its cluster, with a comma between them."},
    {"score", COLUMN_REAL, "How large the change is for the cluster, from 0 to 1."},
    {"automated", COLUMN_BOOLEAN, "Whether the cluster is probably automated."},
    {"run", COLUMN_SERIAL, "The run that noticed it."},
    {},
};

static bool admit_event(const Arguments *arguments, const Event *event)
{
    bool kind = !arguments->kinds || arguments->kinds & 1U << event->kind;
    return kind && (!arguments->cluster || arguments->cluster == event->cluster ||
                    arguments->cluster == event->related);
}

static void add_event(Call *call, const Event *event)
{
    char id[PATH_ID_TEXT_SIZE];
    const char *kind = event_kind_names[event->kind];
    g_autofree char *tags = g_strjoin(",", kind, path_id_format(event->cluster, id), nullptr);
    call_add(call,
             (Cell[]){
                 {.integer = calendar_day_start(call->context->history->calendar, event->day)},
                 {.integer = event->day},
                 {.text = kind},
                 {.integer = (int64_t)event->cluster},
                 {.integer = (int64_t)event->related, .null = !event->related},
                 {.text = event->title},
                 {.text = event->text},
                 {.text = tags},
                 {.real = event->score},
                 {.integer = event->automated},
                 {.integer = event->run},
             });
}

static bool list_events(Call *call, GError **error)
{
    const Arguments *arguments = &call->arguments;
    int64_t run;
    if (!runs_choose(call, &run, error))
        return false;
    g_autoptr(GArray) events =
        store_load_events(call->store, run, arguments->first_day, arguments->last_day, error);
    for (guint i = 0; events && i < events->len; i++) {
        const Event *event = &g_array_index(events, Event, i);
        if (admit_event(arguments, event) && (arguments->run == RUN_LATEST || event->run == run))
            add_event(call, event);
    }
    return events != nullptr;
}

const Route route_drift = {
    .method = "GET",
    .path = "/v1/drift",
    .summary = "What happened to the clusters, oldest first.",
    .shape = SHAPE_SERIES,
    .parameters = {&parameter_from, &parameter_to, &parameter_kind, &parameter_cluster,
                   &parameter_run},
    .columns = event_columns,
    .handle = list_events,
};
