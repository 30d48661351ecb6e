/* The API's listening socket. It is opened first of all, so a bad address costs nothing. */
#pragma once

#include <glib.h>

#define LISTENER_ERROR (listener_error_quark())
GQuark listener_error_quark();

typedef struct {
    int socket; /* -1 once a server has taken it */
    char *url;  /* as in http://127.0.0.1:8470, with the port that it really got */
    bool is_loopback;
} Listener;

/* Whether listener_open would try `address`. */
bool listener_check(const char *address, bool has_token, GError **error);

/* `address` is ADDRESS:PORT, where ADDRESS may be `localhost`, and port 0 takes a free one. Without
 * a token it must be a loopback address. */
Listener *listener_open(const char *address, bool has_token, GError **error);
void listener_free(Listener *listener);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Listener, listener_free)

/* Whether `host`, as in a URL but with no port, is `localhost` or a loopback address. */
bool listener_is_loopback(const char *host);
