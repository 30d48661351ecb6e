#include "api/exchange.h"

#include <time.h>

#include "api/guard.h"
#include "api/reply.h"
#include "api/route.h"
#include "api/server_state.h"
#include "api/transfer.h"

constexpr int MAX_SCANS = 64; /* under way or waiting */

static const char *const proxy_headers[] = {
    "Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP",
};

/* One request, from its first line to the end of its answer. */
typedef struct {
    Server *server;
    struct MHD_Connection *connection;
    char *url; /* as sent; libmicrohttpd's own copy has lost the difference between / and %2F */
    ApiRequest *request; /* nullptr until the headers are read */
    int64_t began;       /* by the monotonic clock */
    int64_t deadline;    /* the same, for a scan */
    Upload upload;
    ApiResponse *refusal; /* once it is set, the rest of the body is dropped */
    CacheQuestion question;
    ApiResponse *scanned; /* what a scanner has answered */
    size_t *aside;        /* the server's count that it is in, or nullptr */
} Exchange;

static void mark(const Exchange *exchange, ConnectionState state, size_t answer_bytes)
{
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT);
    connections_mark(exchange->server->connections, info->socket_context, state, answer_bytes);
}

void *exchange_begin(void *context, const char *url, struct MHD_Connection *connection)
{
    Server *server = context;
    Exchange *exchange = g_new(Exchange, 1);
    *exchange = (Exchange){
        .server = server,
        .connection = connection,
        .url = g_strdup(url ? url : ""),
        .began = g_get_monotonic_time(),
    };
    return exchange;
}

static void end_aside(Exchange *exchange)
{
    if (!exchange->aside)
        return;
    Server *server = exchange->server;
    pthread_mutex_lock(&server->lock);
    --*exchange->aside;
    exchange->aside = nullptr;
    pthread_cond_signal(&server->aside_ended);
    pthread_mutex_unlock(&server->lock);
}

void exchange_end([[maybe_unused]] void *context,
                  [[maybe_unused]] struct MHD_Connection *connection, void **state,
                  [[maybe_unused]] enum MHD_RequestTerminationCode why)
{
    Exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    end_aside(exchange);
    mark(exchange, CONNECTION_WAITING, 0);
    api_response_unref(exchange->scanned);
    g_free(exchange->url);
    api_request_free(exchange->request);
    upload_clear(&exchange->upload);
    api_response_unref(exchange->refusal);
    g_free(exchange);
}

static Store *take_reader(Server *server)
{
    pthread_mutex_lock(&server->lock);
    Store *reader = g_ptr_array_steal_index(server->free_readers, server->free_readers->len - 1);
    pthread_mutex_unlock(&server->lock);
    return reader;
}

static void return_reader(Server *server, Store *reader)
{
    pthread_mutex_lock(&server->lock);
    g_ptr_array_add(server->free_readers, reader);
    pthread_mutex_unlock(&server->lock);
}

static const char *header_of(const Exchange *exchange, const char *name)
{
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

static ApiResponse *answer(Server *server, const ApiRequest *request, int64_t now, int64_t deadline)
{
    ApiContext context = {
        .store = take_reader(server),
        .history = server->history,
        .now = now,
        .deadline = deadline,
        .daemon = server->daemon,
        .served = server->served,
        .timings = server->timings,
    };
    ApiResponse *response = api_answer(&context, request);
    return_reader(server, context.store);
    return response;
}

static bool lasts(const Exchange *exchange)
{
    const Route *route = api_route_of(exchange->request);
    return !route || !route->live;
}

static ApiResponse *find_kept(Server *server, Exchange *exchange)
{
    exchange->question.now = time(nullptr);
    return lasts(exchange) ? cache_find(server->cache, &exchange->question) : nullptr;
}

static ApiResponse *answer_anew(Server *server, Exchange *exchange)
{
    ApiResponse *response =
        answer(server, exchange->request, exchange->question.now, exchange->deadline);
    if (response->status != HTTP_OK)
        return response;
    transfer_prepare(response, exchange->question.gzip);
    if (lasts(exchange))
        cache_keep(server->cache, &exchange->question, response);
    return response;
}

/* libmicrohttpd leaves the body out for HEAD and for 304. */
static enum MHD_Result send_response(const Exchange *exchange, ApiResponse *response)
{
    size_t size = g_bytes_get_size(response->body);
    struct MHD_Response *http = reply_new(
        response, guard_listed_origin(exchange->server->daemon->guard, exchange->request->origin));
    if (!http)
        return MHD_NO;
    if (!exchange->refusal)
        mark(exchange, CONNECTION_WORKING, size);

    const char *known = header_of(exchange, MHD_HTTP_HEADER_IF_NONE_MATCH);
    unsigned status = transfer_is_unchanged(response, known) ? HTTP_NOT_MODIFIED : response->status;
    timings_add(exchange->server->timings, exchange->request, status,
                (double)(g_get_monotonic_time() - exchange->began) / G_USEC_PER_SEC);
    enum MHD_Result queued = MHD_queue_response(exchange->connection, status, http);
    MHD_destroy_response(http);
    return queued;
}

static bool is_proxied(const Exchange *exchange)
{
    for (size_t i = 0; i < G_N_ELEMENTS(proxy_headers); i++)
        if (header_of(exchange, proxy_headers[i]))
            return true;
    return false;
}

static ApiResponse *admit(Exchange *exchange, const char *method, size_t length)
{
    ApiRequest *request = exchange->request = api_request_parse(method, exchange->url);
    request->authorization = header_of(exchange, MHD_HTTP_HEADER_AUTHORIZATION);
    request->content_encoding = header_of(exchange, MHD_HTTP_HEADER_CONTENT_ENCODING);
    request->host = header_of(exchange, MHD_HTTP_HEADER_HOST);
    request->origin = header_of(exchange, MHD_HTTP_HEADER_ORIGIN);
    request->fetch_site = header_of(exchange, "Sec-Fetch-Site");
    request->fetch_destination = header_of(exchange, "Sec-Fetch-Dest");
    Server *server = exchange->server;
    request->is_direct = server->is_loopback && !is_proxied(exchange);
    ApiContext context = {.history = server->history, .daemon = server->daemon};
    ApiResponse *refusal = api_admit(&context, request);
    UploadBudget *budget = request->delivery ? &server->lines : &server->bodies;
    return refusal ? refusal : upload_begin(&exchange->upload, budget, length);
}

/* An answer before the body closes the connection, and a client that is still writing may miss it.
 * So a refusal waits, unless the client does or the body is too long for any route. */
static enum MHD_Result take_headers(Exchange *exchange, const char *method)
{
    const char *declared = header_of(exchange, MHD_HTTP_HEADER_CONTENT_LENGTH);
    size_t length = declared ? g_ascii_strtoull(declared, nullptr, 10) : 0;
    exchange->refusal = admit(exchange, method, length);
    if (!exchange->refusal)
        mark(exchange, CONNECTION_WORKING, 0);
    bool at_once = length > API_MAX_LINES_BODY || header_of(exchange, MHD_HTTP_HEADER_EXPECT);
    return exchange->refusal && at_once ? send_response(exchange, exchange->refusal) : MHD_YES;
}

static void take_piece(Exchange *exchange, const char *piece, size_t size)
{
    if (!exchange->refusal)
        exchange->refusal = upload_append(&exchange->upload, piece, size);
    if (exchange->refusal)
        upload_clear(&exchange->upload);
    else
        mark(exchange, CONNECTION_WORKING, 0);
}

/* The lock keeps the exchange from ending, and so the server from stopping, during the call. */
static void resume_exchange(void *context)
{
    Exchange *exchange = context;
    Server *server = exchange->server;
    pthread_mutex_lock(&server->lock);
    MHD_resume_connection(exchange->connection);
    pthread_mutex_unlock(&server->lock);
}

/* Lets the connection's thread serve others until resume_exchange. It fails when the server is
 * stopping, or when `count` is at its limit. */
static bool set_aside(Server *server, Exchange *exchange, size_t *count, size_t limit)
{
    pthread_mutex_lock(&server->lock);
    bool has_room = !server->stopping && *count < limit;
    *count += has_room;
    pthread_mutex_unlock(&server->lock);
    if (!has_room)
        return false;
    exchange->aside = count;
    mark(exchange, CONNECTION_ASIDE, 0);
    MHD_suspend_connection(exchange->connection);
    return true;
}

static enum MHD_Result put_off(Exchange *exchange, const char *why)
{
    exchange->refusal = api_problem(HTTP_UNAVAILABLE, "%s", why);
    return send_response(exchange, exchange->refusal);
}

static enum MHD_Result deliver(Server *server, Exchange *exchange)
{
    if (!set_aside(server, exchange, &server->deliveries, SIZE_MAX))
        return put_off(exchange, "the daemon is stopping; send the body again");
    ApiDelivery *delivery = exchange->request->delivery;
    delivery->body = exchange->request->body;
    delivery->done = resume_exchange;
    delivery->context = exchange;
    server->daemon->deliver(server->daemon->context, delivery);
    return MHD_YES;
}

/* The same question may have been answered while this one waited. */
void exchange_scan(void *context)
{
    Exchange *exchange = context;
    Server *server = exchange->server;
    pthread_rwlock_rdlock(&server->hold);
    ApiResponse *kept = find_kept(server, exchange);
    exchange->scanned = kept ? kept : answer_anew(server, exchange);
    pthread_rwlock_unlock(&server->hold);
    resume_exchange(exchange);
}

static enum MHD_Result begin_scan(Server *server, Exchange *exchange)
{
    if (!set_aside(server, exchange, &server->scans, MAX_SCANS))
        return put_off(exchange,
                       "too many scans are waiting, or the daemon is stopping; ask again");
    exchange->deadline = g_get_monotonic_time() + guard_scan_time(server->daemon->guard);
    scanners_add(server->scanners, exchange);
    return MHD_YES;
}

static enum MHD_Result take_read(Server *server, Exchange *exchange)
{
    if (exchange->scanned) {
        end_aside(exchange);
        return send_response(exchange, exchange->scanned);
    }
    exchange->question = (CacheQuestion){
        .url = exchange->url,
        .gzip = transfer_accepts_gzip(header_of(exchange, MHD_HTTP_HEADER_ACCEPT_ENCODING)),
    };
    g_autoptr(ApiResponse) response = find_kept(server, exchange);
    const Route *route = api_route_of(exchange->request);
    if (!response && route && route->scans)
        return begin_scan(server, exchange);
    if (!response)
        response = answer_anew(server, exchange);
    return send_response(exchange, response);
}

static enum MHD_Result take_end(Server *server, Exchange *exchange)
{
    ApiRequest *request = exchange->request;
    if (exchange->refusal)
        return send_response(exchange, exchange->refusal);
    if (api_request_reads(request))
        return take_read(server, exchange);
    if (!request->body)
        request->body = upload_finish(&exchange->upload);
    if (request->delivery && !exchange->aside)
        return deliver(server, exchange);
    g_autoptr(ApiResponse) response = answer(server, request, time(nullptr), 0);
    return send_response(exchange, response);
}

/* Called after the headers, for each piece of the body, at the end, and again after being set
 * aside. */
static enum MHD_Result on_request(void *context, [[maybe_unused]] struct MHD_Connection *connection,
                                  [[maybe_unused]] const char *path, const char *method,
                                  [[maybe_unused]] const char *version, const char *piece,
                                  size_t *piece_size, void **state)
{
    Exchange *exchange = *state;
    if (!exchange->request)
        return take_headers(exchange, method);
    if (*piece_size == 0)
        return take_end(context, exchange);
    take_piece(exchange, piece, *piece_size);
    *piece_size = 0;
    return MHD_YES;
}

enum MHD_Result exchange_advance(void *context, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *version, const char *piece,
                                 size_t *piece_size, void **state)
{
    Server *server = context;
    pthread_rwlock_rdlock(&server->hold);
    enum MHD_Result result =
        on_request(context, connection, path, method, version, piece, piece_size, state);
    pthread_rwlock_unlock(&server->hold);
    return result;
}
