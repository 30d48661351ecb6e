#include "api/server.h"

#include <microhttpd.h>
#include <pthread.h>
#include <time.h>

#include "api/served.h"

enum {
    THREADS = 4,
    MAX_CONNECTIONS = 512, /* half of the usual 1,024 descriptors; the logs need the rest */
    IDLE_SECONDS = 30,
};

struct Server {
    struct MHD_Daemon *http;
    const HistoryOptions *history;
    const ApiDaemon *daemon;
    ServedModels *served;

    pthread_mutex_t lock;
    GPtrArray *free_readers; /* there is one for each thread, so nobody waits */
};

/* One request, from its first line to the end of its answer. */
typedef struct {
    char *url; /* as sent; libmicrohttpd's own copy has lost the difference between / and %2F */
    bool has_headers;
    GByteArray *body;
} Exchange;

static void *begin_exchange(void *context G_GNUC_UNUSED, const char *url,
                            struct MHD_Connection *connection G_GNUC_UNUSED)
{
    Exchange *exchange = g_new0(Exchange, 1);
    exchange->url = g_strdup(url ? url : "");
    exchange->body = g_byte_array_new();
    return exchange;
}

static void end_exchange(void *context G_GNUC_UNUSED,
                         struct MHD_Connection *connection G_GNUC_UNUSED, void **state,
                         enum MHD_RequestTerminationCode why G_GNUC_UNUSED)
{
    Exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    g_free(exchange->url);
    g_byte_array_unref(exchange->body);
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

static ApiResponse *answer(Server *server, const char *method, const Exchange *exchange)
{
    g_autoptr(ApiRequest) request = api_request_parse(method, exchange->url);
    request->body = g_bytes_new_static(exchange->body->data, exchange->body->len);
    ApiContext context = {
        .store = take_reader(server),
        .history = server->history,
        .now = time(NULL),
        .daemon = server->daemon,
        .served = server->served,
    };
    ApiResponse *response = api_answer(&context, request);
    return_reader(server, context.store);
    return response;
}

static void release_body(void *body)
{
    g_bytes_unref(body);
}

/* libmicrohttpd leaves the body out when the method is HEAD. */
static enum MHD_Result send_response(struct MHD_Connection *connection, const ApiResponse *response)
{
    size_t size;
    const void *body = g_bytes_get_data(response->body, &size);
    struct MHD_Response *http = MHD_create_response_from_buffer_with_free_callback_cls(
        size, (void *)body, release_body, response->body);
    if (!http)
        return MHD_NO;
    g_bytes_ref(response->body);

    MHD_add_response_header(http, MHD_HTTP_HEADER_CONTENT_TYPE, response->content_type);
    MHD_add_response_header(http, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
    for (size_t i = 0; i < response->headers->len; i++) {
        const ApiHeader *header = &g_array_index(response->headers, ApiHeader, i);
        MHD_add_response_header(http, header->name, header->value);
    }
    enum MHD_Result queued = MHD_queue_response(connection, response->status, http);
    MHD_destroy_response(http);
    return queued;
}

/* Called after the headers, for each piece of the body, and at the end. Only an answer given at
 * the end keeps the connection alive. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path G_GNUC_UNUSED, const char *method,
                                  const char *version G_GNUC_UNUSED, const char *piece,
                                  size_t *piece_size, void **state)
{
    Exchange *exchange = *state;
    if (!exchange->has_headers || *piece_size > 0) {
        exchange->has_headers = true;
        g_byte_array_append(exchange->body, (const guint8 *)piece,
                            MIN(*piece_size, API_MAX_BODY + 1 - exchange->body->len));
        *piece_size = 0;
        return MHD_YES;
    }
    g_autoptr(ApiResponse) response = answer(context, method, exchange);
    return send_response(connection, response);
}

static bool open_readers(Server *server, const char *database, GError **error)
{
    while (server->free_readers->len < THREADS) {
        Store *reader = store_open_reader(database, error);
        if (!reader)
            return false;
        g_ptr_array_add(server->free_readers, reader);
    }
    return true;
}

static bool start_threads(Server *server, Listener *listener, GError **error)
{
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener->socket, NULL},
        {MHD_OPTION_THREAD_POOL_SIZE, THREADS, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, NULL},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)begin_exchange, NULL},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)end_exchange, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    /* Without MHD_USE_ITC, a thread at its connection limit would miss the order to stop.
     */
    server->http = MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
                                    on_request, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (!server->http) {
        g_set_error(error, LISTENER_ERROR, 0, "cannot start the HTTP server on %s", listener->url);
        return false;
    }
    listener->socket = -1;
    return true;
}

Server *server_start(Listener *listener, const char *database, const HistoryOptions *history,
                     const ApiDaemon *daemon, GError **error)
{
    Server *server = g_new0(Server, 1);
    server->history = history;
    server->daemon = daemon;
    server->served = served_models_new();
    server->free_readers = g_ptr_array_new_with_free_func((GDestroyNotify)store_close);
    pthread_mutex_init(&server->lock, NULL);
    if (open_readers(server, database, error) && start_threads(server, listener, error))
        return server;
    server_stop(server);
    return NULL;
}

void server_stop(Server *server)
{
    if (server->http)
        MHD_stop_daemon(server->http);
    g_ptr_array_unref(server->free_readers);
    served_models_free(server->served);
    pthread_mutex_destroy(&server->lock);
    g_free(server);
}
