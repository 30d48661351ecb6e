/* The API's listening socket. It is opened first of all, so a bad address costs nothing. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LISTENER_ERROR (listener_error_quark())
GQuark listener_error_quark(void);

typedef struct {
    int socket; /* -1 once a server has taken it */
    char *url;  /* as in http://127.0.0.1:8470, with the port that it really got */
} Listener;

/* `address` is ADDRESS:PORT, with a loopback address or `localhost`. Port 0 takes a free one. */
Listener *listener_open(const char *address, GError **error);
void listener_free(Listener *listener);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listener, listener_free)

/* Whether `host`, as in a URL but with no port, is `localhost` or a loopback address. */
bool listener_is_loopback(const char *host);
