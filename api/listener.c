#include "api/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

G_DEFINE_QUARK(cleopatra_listener_error, listener_error)

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Endpoint;

static bool parse_endpoint(const char *text, Endpoint *endpoint)
{
    const char *colon = strrchr(text, ':');
    guint64 port;
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 0, UINT16_MAX, &port, nullptr))
        return false;

    g_autofree char *host = g_strndup(text, colon - text);
    if (host[0] == '[' && colon[-1] == ']') {
        host[colon - text - 1] = '\0';
        endpoint->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons(port)};
        return inet_pton(AF_INET6, host + 1, &endpoint->v6.sin6_addr) == 1;
    }
    endpoint->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons(port)};
    bool is_localhost = g_ascii_strcasecmp(host, "localhost") == 0;
    return inet_pton(AF_INET, is_localhost ? "127.0.0.1" : host, &endpoint->v4.sin_addr) == 1;
}

static bool is_loopback(const Endpoint *endpoint)
{
    if (endpoint->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&endpoint->v6.sin6_addr);
    return ntohl(endpoint->v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

bool listener_is_loopback(const char *host)
{
    g_autofree char *address = g_strconcat(host, ":0", nullptr);
    Endpoint endpoint = {.v6 = {}};
    return parse_endpoint(address, &endpoint) && is_loopback(&endpoint);
}

static char *endpoint_url(const Endpoint *endpoint)
{
    char host[INET6_ADDRSTRLEN];
    if (endpoint->any.sa_family == AF_INET6) {
        inet_ntop(AF_INET6, &endpoint->v6.sin6_addr, host, sizeof host);
        return g_strdup_printf("http://[%s]:%u", host, ntohs(endpoint->v6.sin6_port));
    }
    inet_ntop(AF_INET, &endpoint->v4.sin_addr, host, sizeof host);
    return g_strdup_printf("http://%s:%u", host, ntohs(endpoint->v4.sin_port));
}

/* Leaves in `endpoint` the port that the kernel chose. SO_REUSEADDR lets a restart have the port
 * at once, and unlike SO_REUSEPORT it does not let two daemons share it. */
static bool listen_on(int socket, Endpoint *endpoint)
{
    const int on = 1;
    socklen_t size = sizeof *endpoint;
    return setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
           bind(socket, &endpoint->any, size) == 0 && listen(socket, SOMAXCONN) == 0 &&
           getsockname(socket, &endpoint->any, &size) == 0;
}

static bool choose_endpoint(const char *address, bool has_token, Endpoint *endpoint, GError **error)
{
    if (!parse_endpoint(address, endpoint)) {
        g_set_error(error, LISTENER_ERROR, 0,
                    "cannot listen on \"%s\": write ADDRESS:PORT, as in 127.0.0.1:8470 or "
                    "[::1]:8470",
                    address);
        return false;
    }
    if (!has_token && !is_loopback(endpoint)) {
        g_set_error(error, LISTENER_ERROR, 0,
                    "cannot listen on %s without a token, as anyone could read the data; set "
                    "api.token_file or api.read_token_file, or use a loopback address",
                    address);
        return false;
    }
    return true;
}

bool listener_check(const char *address, bool has_token, GError **error)
{
    Endpoint endpoint = {.v6 = {}};
    return choose_endpoint(address, has_token, &endpoint, error);
}

Listener *listener_open(const char *address, bool has_token, GError **error)
{
    Endpoint endpoint = {.v6 = {}};
    if (!choose_endpoint(address, has_token, &endpoint, error))
        return nullptr;

    g_autoptr(Listener) listener = g_new0(Listener, 1);
    listener->is_loopback = is_loopback(&endpoint);
    listener->socket =
        socket(endpoint.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener->socket < 0 || !listen_on(listener->socket, &endpoint)) {
        g_set_error(error, LISTENER_ERROR, 0,
                    "cannot listen on %s: %s; choose another with "
                    "api.listen or --listen",
                    address, errno == EADDRINUSE ? "the port is in use" : g_strerror(errno));
        return nullptr;
    }
    listener->url = endpoint_url(&endpoint);
    return g_steal_pointer(&listener);
}

void listener_free(Listener *listener)
{
    if (listener->socket >= 0)
        close(listener->socket);
    g_free(listener->url);
    g_free(listener);
}
