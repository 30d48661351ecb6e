#include "api/api.h"

#include "api/assets.h"
#include "api/guard.h"
#include "api/route.h"

static const Route *const routes[] = {
    &route_health,
    &route_status,
    &route_metrics,
    &route_days,
    &route_bots,
    &route_paths,
    &route_path,
    &route_path_history,
    &route_support,
    &route_runs,
    &route_start_run,
    &route_run,
    &route_clusters,
    &route_cluster,
    &route_cluster_members,
    &route_cluster_history,
    &route_cluster_subtrees,
    &route_drift,
    &route_alerts,
    &route_segments,
    &route_funnel,
    &route_transitions,
    &route_movers,
    &route_explain,
    &route_referrers,
    &route_errors,
    &route_history,
    &route_sections,
    &route_traffic,
    &route_model_targets,
    &route_models,
    &route_classify,
    &route_suspects,
    &route_ingest,
    &route_openapi,
};

/* Sets `key` to the segment that stands where the pattern has "{...}". */
static bool path_matches(const char *pattern, const char *path, Span *key)
{
    *key = span_of("");
    while (*pattern) {
        if (*pattern == '{' && *path && *path != '/') {
            *key = (Span){path, strcspn(path, "/")};
            path += key->length;
            pattern += strcspn(pattern, "/");
        } else if (*pattern++ != *path++) {
            return false;
        }
    }
    return !*path || g_str_equal(path, "/");
}

static bool asks_for_asset(const ApiRequest *request)
{
    return assets_cover(request->path) && api_request_reads(request);
}

static ApiResponse *refuse_request(const ApiRequest *request)
{
    g_autoptr(GString) allowed = g_string_new(assets_cover(request->path) ? "GET, HEAD" : "");
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
        Span key;
        if (path_matches(routes[i]->path, request->path, &key))
            g_string_append_printf(allowed, "%s%s%s", allowed->len ? ", " : "", routes[i]->method,
                                   g_str_equal(routes[i]->method, "GET") ? ", HEAD" : "");
    }
    if (allowed->len == 0)
        return api_problem(HTTP_NOT_FOUND, "there is no route %.200s; try /v1/status",
                           request->path);
    ApiResponse *response = api_problem(HTTP_METHOD_NOT_ALLOWED, "%.200s takes %s, not %.20s",
                                        request->path, allowed->str, request->method);
    response_add_header(response, "Allow", g_strdup(allowed->str));
    return response;
}

static bool handle_in_snapshot(const Route *route, Call *call, GError **error)
{
    const ApiDaemon *daemon = call->context->daemon;
    if (route->live && daemon) {
        call->live.warnings = g_ptr_array_new_with_free_func(g_free);
        daemon->status(daemon->context, &call->live);
    }
    if (route->shape == SHAPE_TEXT)
        call->text = g_string_new(nullptr);
    if (route_is_list(route))
        call->list = list_new(route->columns, call->arguments.list);
    if (!store_begin_snapshot(call->store, error))
        return false;
    bool handled = route->handle(call, error);
    store_end_snapshot(call->store);
    return handled;
}

static ApiResponse *respond_with_object(const Route *route, const Call *call)
{
    ApiResponse *response = response_new_document(route->location ? HTTP_ACCEPTED : HTTP_OK,
                                                  CONTENT_TYPE_JSON, call->object);
    if (route->location)
        response_add_header(response, "Location", g_strdup(route->location));
    return response;
}

/* CSV has no place for the cursor, so a header repeats it. */
static ApiResponse *respond_with_list(const Call *call)
{
    size_t next;
    GString *body = list_finish(call->list, &next);
    ApiResponse *response = response_new(
        HTTP_OK, call->arguments.list.csv ? CONTENT_TYPE_CSV : CONTENT_TYPE_JSON, body);
    if (next)
        response_add_header(response, "Next-Cursor", g_strdup_printf("%zu", next));
    return response;
}

static void call_clear(Call *call)
{
    arguments_clear(&call->arguments);
    g_clear_pointer(&call->live.warnings, g_ptr_array_unref);
    list_free(call->list);
    json_decref(call->object);
    if (call->text)
        g_string_free(call->text, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_clear)

static ApiResponse *respond_with_error(const GError *error)
{
    return api_problem(error->domain == API_ERROR ? (unsigned)error->code : HTTP_INTERNAL_ERROR,
                       "%s", error->message);
}

static ApiResponse *answer_route(const ApiContext *context, const Route *route,
                                 const ApiRequest *request, Span key)
{
    const Calendar *calendar = context->history->calendar;
    g_autofree char *key_text = g_strndup(key.data, key.length);
    g_auto(Call) call = {
        .context = context,
        .store = context->store,
        .key = key_text,
        .body = request->body,
        .delivery = request->delivery,
        .today = calendar_day_of(calendar, context->now),
        .columns = route->columns,
    };
    g_autoptr(GError) error = nullptr;
    if (!arguments_read(&call.arguments, route, request, context->history, &error) ||
        !handle_in_snapshot(route, &call, &error))
        return respond_with_error(error);
    if (call.text)
        return response_new(HTTP_OK, route->content_type, g_steal_pointer(&call.text));
    return call.list ? respond_with_list(&call) : respond_with_object(route, &call);
}

static const Route *find_route(const ApiRequest *request, Span *key)
{
    const char *method = api_request_reads(request) ? "GET" : request->method;
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
        if (g_str_equal(routes[i]->method, method) &&
            path_matches(routes[i]->path, request->path, key))
            return routes[i];
    return nullptr;
}

const Route *api_route_at(size_t index)
{
    return index < G_N_ELEMENTS(routes) ? routes[index] : nullptr;
}

const Route *api_route_of(const ApiRequest *request)
{
    Span key;
    return find_route(request, &key);
}

static bool add_delivery(const ApiContext *context, const Route *route, ApiRequest *request,
                         GError **error)
{
    g_auto(Call) call = {};
    if (!arguments_read(&call.arguments, route, request, context->history, error))
        return false;
    const char *encoding = request->content_encoding ? request->content_encoding : "";
    bool gzip = !g_ascii_strcasecmp(encoding, "gzip") || !g_ascii_strcasecmp(encoding, "x-gzip");
    if (!gzip && *encoding && g_ascii_strcasecmp(encoding, "identity") != 0)
        return call_refuse(error, HTTP_UNSUPPORTED_TYPE, "the body must be plain text or gzip");
    request->delivery = g_new(ApiDelivery, 1);
    *request->delivery =
        (ApiDelivery){.source = g_steal_pointer(&call.arguments.source), .gzip = gzip};
    return true;
}

ApiResponse *api_admit(const ApiContext *context, ApiRequest *request)
{
    ApiResponse *intercepted = guard_intercept(context->daemon->guard, request);
    if (intercepted)
        return intercepted;
    const Route *route = api_route_of(request);
    if (!route)
        return asks_for_asset(request) ? nullptr : refuse_request(request);
    g_autoptr(GError) error = nullptr;
    bool admitted = !route->takes_lines || add_delivery(context, route, request, &error);
    return admitted ? nullptr : respond_with_error(error);
}

ApiResponse *api_answer(const ApiContext *context, const ApiRequest *request)
{
    if (asks_for_asset(request))
        return assets_answer(request->path);
    Span key;
    const Route *route = find_route(request, &key);
    return route ? answer_route(context, route, request, key) : refuse_request(request);
}
