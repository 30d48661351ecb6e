#include "api/server.h"

#include "api/exchange.h"
#include "api/server_state.h"

enum {
    THREADS = 4,
    HEADER_BYTES = 32 << 10,
    ALL_BODIES_BYTES = 16 << 20,
    ALL_LINES_BYTES = 128 << 20,
    IDLE_SECONDS = 30,
    STACK_SIZE = 2 << 20,
};

static void track_connection(void *context, struct MHD_Connection *connection, void **tracked,
                             enum MHD_ConnectionNotificationCode event)
{
    Server *server = context;
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *tracked = connections_add(
            server->connections,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else
        connections_remove(server->connections, *tracked);
}

void server_hold(Server *server)
{
    pthread_rwlock_wrlock(&server->hold);
}

void server_resume(Server *server, const HistoryOptions *history)
{
    server->history = history;
    cache_clear(server->cache);
    pthread_rwlock_unlock(&server->hold);
}

static bool open_readers(Server *server, const char *database, GError **error)
{
    while (server->free_readers->len < THREADS + SCANNER_THREADS) {
        Store *reader = store_open_reader(database, error);
        if (!reader)
            return false;
        g_ptr_array_add(server->free_readers, reader);
    }
    server->cache = cache_open(database, error);
    return server->cache != nullptr;
}

static bool start_threads(Server *server, Listener *listener, GError **error)
{
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener->socket, nullptr},
        {MHD_OPTION_THREAD_POOL_SIZE, THREADS, nullptr},
        {MHD_OPTION_THREAD_STACK_SIZE, STACK_SIZE, nullptr},
        {MHD_OPTION_CONNECTION_LIMIT, connections_socket_limit(server->connections), nullptr},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, HEADER_BYTES, nullptr},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)track_connection, server},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, nullptr},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)exchange_begin, server},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)exchange_end, nullptr},
        {MHD_OPTION_END, 0, nullptr},
    };
    server->scanners = scanners_start(exchange_scan);
    /* Without MHD_USE_ITC, a thread at its connection limit would miss the order to stop. */
    if (server->scanners)
        server->http = MHD_start_daemon(
            MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC | MHD_ALLOW_SUSPEND_RESUME, 0, nullptr,
            nullptr, exchange_advance, server, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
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
    /* A steady stream of requests must not keep a reload out. */
    server->hold = (pthread_rwlock_t)PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
    server->history = history;
    server->daemon = daemon;
    server->served = served_models_new();
    server->timings = timings_new();
    server->connections = connections_new();
    server->is_loopback = listener->is_loopback;
    server->bodies = (UploadBudget){.body_limit = API_MAX_BODY, .total_limit = ALL_BODIES_BYTES};
    server->lines =
        (UploadBudget){.body_limit = API_MAX_LINES_BODY, .total_limit = ALL_LINES_BYTES};
    server->free_readers = g_ptr_array_new_with_free_func((GDestroyNotify)store_close);
    pthread_mutex_init(&server->lock, nullptr);
    pthread_cond_init(&server->aside_ended, nullptr);
    if (open_readers(server, database, error) && start_threads(server, listener, error))
        return server;
    server_stop(server);
    return nullptr;
}

/* libmicrohttpd aborts if it is stopped while a connection is set aside. */
static void finish_asides(Server *server)
{
    pthread_mutex_lock(&server->lock);
    server->stopping = true;
    while (server->deliveries + server->scans > 0)
        pthread_cond_wait(&server->aside_ended, &server->lock);
    pthread_mutex_unlock(&server->lock);
}

void server_stop(Server *server)
{
    finish_asides(server);
    if (server->http)
        MHD_stop_daemon(server->http);
    g_clear_pointer(&server->scanners, scanners_stop);
    connections_free(server->connections);
    g_ptr_array_unref(server->free_readers);
    served_models_free(server->served);
    g_clear_pointer(&server->cache, cache_close);
    timings_free(server->timings);
    pthread_cond_destroy(&server->aside_ended);
    pthread_mutex_destroy(&server->lock);
    pthread_rwlock_destroy(&server->hold);
    g_free(server);
}
