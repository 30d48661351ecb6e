#include "store/suspects.h"
#include "api/route.h"

/* Suspects are stored as objects that have these names. */
static const Column suspect_columns[] = {
    {"network", COLUMN_TEXT, "As bots.networks takes it; null for clients logged by name.",
     .nullable = true},
    {"agent", COLUMN_TEXT, "As bots.agents takes it."},
    {"sessions", COLUMN_INTEGER, "Its sessions in the window."},
    {"hits", COLUMN_INTEGER, "Their requests."},
    {"probability", COLUMN_REAL, "That a session of it is a robot's, on average."},
    {"reasons", COLUMN_ARRAY, "What sets it apart from the site's people, in words.",
     .element = &column_any_text},
    {"first_seen", COLUMN_TEXT, "The day of its first session in the window."},
    {"last_seen", COLUMN_TEXT, "The day of its last."},
    {"network_sessions", COLUMN_INTEGER, "The network's undeclared sessions, with any agent."},
    {"agent_sessions", COLUMN_INTEGER, "The undeclared sessions whose agent contains this one."},
    {},
};

static bool list_suspects(Call *call, GError **error)
{
    g_autoptr(json_t) suspects = store_load_suspects(call->store, error);
    for (size_t i = 0; i < json_array_size(suspects); i++)
        list_add_object(call->list, json_array_get(suspects, i));
    return suspects != nullptr;
}

const Route route_suspects = {
    .method = "GET",
    .path = "/v1/suspects",
    .summary = "Visitors that claim a browser and behave like robots, most worth blocking first.",
    .shape = SHAPE_LIST,
    .columns = suspect_columns,
    .handle = list_suspects,
};
