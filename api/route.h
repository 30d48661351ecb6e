/* What a route declares, and what its handler works with. Each resource has a file of Routes, and
 * api.c lists them all. */
#pragma once

#include "api/arguments.h"
#include "api/response.h"

typedef enum {
    SHAPE_OBJECT, /* one row */
    SHAPE_LIST,   /* takes limit, cursor, sort and format */
    SHAPE_SERIES, /* a list by day, which is whole unless a limit is given */
    SHAPE_TEXT,   /* no rows: the handler writes the whole body, of the route's content_type */
} RouteShape;

/* One request, checked against its route. */
typedef struct {
    const ApiContext *context;
    Store *store;                /* the context's, within a snapshot */
    const char *key;             /* what the path has in place of "{...}" */
    GBytes *body;                /* the request's */
    const ApiDelivery *delivery; /* the same; it is done */
    Arguments arguments;
    Day today;
    ApiLiveStatus live; /* filled in for a `live` route, if there is a daemon */

    const Column *columns;
    List *list; /* the answer: one of these three, by the route's shape */
    json_t *object;
    GString *text; /* comes empty */
} Call;

constexpr int ROUTE_MAX_PARAMETERS = 8;

struct Route {
    const char *method;
    const char *path; /* may have one segment such as "{id}" */
    const char *summary;
    RouteShape shape;
    const Parameter *parameters[ROUTE_MAX_PARAMETERS]; /* beside those of its shape */
    const Column *columns;
    const char *content_type; /* for SHAPE_TEXT */

    /* It shows the daemon's status, or the time more finely than by the hour, so it is not cached.
     */
    bool live;
    bool needs_token;
    bool scans;           /* it reads through api/scan.h, and so on a thread of api/scanners.h */
    bool takes_lines;     /* its body is delivered to the daemon before `handle` is called */
    const char *location; /* when set, it answers 202 and points there */

    /* Gives its rows to call_add. An error from call_refuse keeps its status; any other is a 500.
     */
    bool (*handle)(Call *call, GError **error);
};

/* The table of routes: nullptr from the first index past its end. */
const Route *api_route_at(size_t index);

/* The route that answers `request`, or nullptr. */
const Route *api_route_of(const ApiRequest *request);

/* Whether it takes limit, cursor, sort and format. */
bool route_is_list(const Route *route);

/* `row` has a cell for each of the route's columns. */
void call_add(Call *call, const Cell *row);

/* The daemon's word; without one, whether the newest block is rolled up. */
bool call_is_caught_up(const Call *call, int64_t rolled_through, int64_t newest_block);

#define API_ERROR (api_error_quark())
GQuark api_error_quark();

/* Sets an error whose code is the status, and returns false. */
bool call_refuse(GError **error, HttpStatus status, const char *format, ...) G_GNUC_PRINTF(3, 4);

extern const Route route_bots;
extern const Route route_health, route_status, route_days;
extern const Route route_paths, route_path, route_path_history, route_support;
extern const Route route_runs, route_run, route_start_run, route_drift;
extern const Route route_clusters, route_cluster, route_cluster_members, route_cluster_history,
    route_cluster_subtrees;
extern const Route route_alerts;
extern const Route route_segments;
extern const Route route_history, route_sections, route_traffic;
extern const Route route_funnel, route_transitions, route_movers;
extern const Route route_explain, route_referrers, route_errors;
extern const Route route_classify;
extern const Route route_model_targets, route_models;
extern const Route route_suspects;
extern const Route route_ingest;
extern const Route route_metrics;
extern const Route route_openapi;
