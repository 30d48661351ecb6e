/* The server's open connections. When they are too many, or hold too much, the stalest is cut off,
 * so clients that say nothing cannot keep out one that asks. Any thread may call. */
#pragma once

#include <stddef.h>

typedef struct Connections Connections;
typedef struct Connection Connection;

typedef enum {
    CONNECTION_WAITING, /* it is idle, within its headers, or refused */
    CONNECTION_WORKING, /* its request was admitted: the body comes, or the answer goes */
    CONNECTION_ASIDE,   /* it waits for the daemon, and is never cut off */
} ConnectionState;

Connections *connections_new();
void connections_free(Connections *all);

/* How many sockets the server may hold, with those that are set aside or about to be closed. */
unsigned connections_socket_limit(const Connections *all);

/* It begins as waiting. Remove it before its socket is closed. */
Connection *connections_add(Connections *all, int socket);
void connections_remove(Connections *all, Connection *connection);

/* Makes it the freshest of that state, with an answer of `answer_bytes` to send. */
void connections_mark(Connections *all, Connection *connection, ConnectionState state,
                      size_t answer_bytes);
