#include "api/connections.h"

#include <glib.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/socket.h>

enum {
    USUAL_DESCRIPTORS = 1024,
    MAX_ANSWER_BYTES = 128 << 20,
};

struct Connection {
    int socket;
    bool cut_off;
    size_t answer_bytes;
    GQueue *queue; /* nullptr when it is set aside or cut off */
    GList link;
};

struct Connections {
    unsigned descriptors;
    pthread_mutex_t lock;
    GQueue waiting, working; /* the stalest first */
    size_t answer_bytes;
};

Connections *connections_new()
{
    struct rlimit limit = {.rlim_cur = USUAL_DESCRIPTORS};
    getrlimit(RLIMIT_NOFILE, &limit);
    Connections *all = g_new0(Connections, 1);
    all->descriptors = (unsigned)MIN(limit.rlim_cur, USUAL_DESCRIPTORS);
    pthread_mutex_init(&all->lock, nullptr);
    return all;
}

void connections_free(Connections *all)
{
    pthread_mutex_destroy(&all->lock);
    g_free(all);
}

/* The logs and the database need the other descriptors. */
static unsigned kept_limit(const Connections *all)
{
    return all->descriptors / 2;
}

unsigned connections_socket_limit(const Connections *all)
{
    return kept_limit(all) + kept_limit(all) / 4;
}

static void unlist(Connections *all, Connection *connection)
{
    if (connection->queue)
        g_queue_unlink(g_steal_pointer(&connection->queue), &connection->link);
    all->answer_bytes -= connection->answer_bytes;
    connection->answer_bytes = 0;
}

/* The thread that owns the socket sees its end, and closes it. */
static void cut_off(Connections *all, Connection *connection)
{
    unlist(all, connection);
    connection->cut_off = true;
    shutdown(connection->socket, SHUT_RDWR);
}

/* The longer queue gives way, so a crowd of one kind leaves half of the room to the other. */
static void make_room(Connections *all, size_t answer_bytes)
{
    if (all->waiting.length + all->working.length >= kept_limit(all)) {
        GQueue *longer = all->waiting.length >= all->working.length ? &all->waiting : &all->working;
        cut_off(all, g_queue_peek_head(longer));
    }
    GList *next = answer_bytes > 0 ? all->working.head : nullptr;
    while (next && all->answer_bytes + answer_bytes > MAX_ANSWER_BYTES) {
        Connection *holder = next->data;
        next = next->next;
        if (holder->answer_bytes > 0)
            cut_off(all, holder);
    }
}

void connections_mark(Connections *all, Connection *connection, ConnectionState state,
                      size_t answer_bytes)
{
    pthread_mutex_lock(&all->lock);
    unlist(all, connection);
    if (state != CONNECTION_ASIDE && !connection->cut_off) {
        make_room(all, answer_bytes);
        connection->queue = state == CONNECTION_WAITING ? &all->waiting : &all->working;
        g_queue_push_tail_link(connection->queue, &connection->link);
        connection->answer_bytes = answer_bytes;
        all->answer_bytes += answer_bytes;
    }
    pthread_mutex_unlock(&all->lock);
}

Connection *connections_add(Connections *all, int socket)
{
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){.socket = socket, .link.data = connection};
    connections_mark(all, connection, CONNECTION_WAITING, 0);
    return connection;
}

void connections_remove(Connections *all, Connection *connection)
{
    connections_mark(all, connection, CONNECTION_ASIDE, 0);
    g_free(connection);
}
