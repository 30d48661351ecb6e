/* The API over HTTP, on a few threads of its own. */
#pragma once

#include "api/api.h"
#include "api/listener.h"

typedef struct Server Server;

/* Takes the listener's socket. `history` and `daemon` must outlive the server. */
Server *server_start(Listener *listener, const char *database, const HistoryOptions *history,
                     const ApiDaemon *daemon, GError **error);

/* Between these two no request is worked on, though connections stay open, so the daemon may
 * replace its guard and all that its callbacks use. One thread calls both. */
void server_hold(Server *server);
void server_resume(Server *server, const HistoryOptions *history);

/* Waits for the deliveries and answers under way, closes every connection, and frees the server. */
void server_stop(Server *server);
