#include "daemon/feed/inbox.h"

#include <pthread.h>

#include "daemon/feed/inbox_body.h"
#include "daemon/feed/inbox_inflate.h"

/* A commit takes no more bodies after this long, since its senders and other writers wait. */
constexpr int64_t GROUP_TIME = 50 * G_TIME_SPAN_MILLISECOND;

struct Inbox {
    Store *writer;
    BodyWriter *bodies;
    InboxCommitted *committed;
    void *context;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    GQueue waiting; /* ApiDelivery */
    bool stopping;
};

/* The deliveries of one transaction. */
typedef struct {
    Inbox *inbox;
    GPtrArray *deliveries;
    bool added_hits;
} Group;

/* nullptr when none waits: at once, or with `patient` only when the inbox stops. */
static ApiDelivery *take_delivery(Inbox *inbox, bool patient)
{
    pthread_mutex_lock(&inbox->lock);
    while (patient && !inbox->stopping && g_queue_is_empty(&inbox->waiting))
        pthread_cond_wait(&inbox->changed, &inbox->lock);
    ApiDelivery *delivery = g_queue_pop_head(&inbox->waiting);
    pthread_mutex_unlock(&inbox->lock);
    return delivery;
}

/* A body that cannot be inflated fails alone. */
static bool write_delivery(Group *group, ApiDelivery *delivery, GError **error)
{
    g_autoptr(GBytes) text = inbox_inflate(delivery, &delivery->error);
    if (!text)
        return true;
    return body_writer_add(group->inbox->bodies, delivery, text, &group->added_hits, error);
}

static bool write_group([[maybe_unused]] Store *store, void *context, GError **error)
{
    Group *group = context;
    int64_t deadline = g_get_monotonic_time() + GROUP_TIME;
    ApiDelivery *delivery = group->deliveries->pdata[0];
    while (write_delivery(group, delivery, error)) {
        delivery = g_get_monotonic_time() < deadline ? take_delivery(group->inbox, false) : nullptr;
        if (!delivery)
            return true;
        g_ptr_array_add(group->deliveries, delivery);
    }
    return false;
}

/* A group of retries is synced too: the first attempt may have been committed and never synced. */
static void commit_group(Inbox *inbox, ApiDelivery *first)
{
    g_autoptr(GPtrArray) deliveries = g_ptr_array_new();
    g_ptr_array_add(deliveries, first);
    Group group = {.inbox = inbox, .deliveries = deliveries};
    g_autoptr(GError) error = nullptr;
    if (!store_write(inbox->writer, STORE_DURABLE, write_group, &group, &error))
        g_prefix_error(&error, "posted lines cannot be stored and must be sent again: ");
    inbox->committed(inbox->context, group.added_hits, error);

    for (guint i = 0; i < deliveries->len; i++) {
        ApiDelivery *delivery = deliveries->pdata[i];
        if (error && !delivery->error)
            delivery->error = g_error_copy(error);
        delivery->done(delivery->context);
    }
}

static void *run_inbox(void *inbox)
{
    for (ApiDelivery *first; (first = take_delivery(inbox, true));)
        commit_group(inbox, first);
    return nullptr;
}

static void free_inbox(Inbox *inbox)
{
    body_writer_free(inbox->bodies);
    pthread_cond_destroy(&inbox->changed);
    pthread_mutex_destroy(&inbox->lock);
    g_free(inbox);
}

Inbox *inbox_start(Store *writer, const Settings *settings, InboxCommitted *committed,
                   void *context, GError **error)
{
    Inbox *inbox = g_new(Inbox, 1);
    *inbox = (Inbox){
        .writer = writer,
        .bodies = body_writer_new(writer, settings),
        .committed = committed,
        .context = context,
    };
    pthread_mutex_init(&inbox->lock, nullptr);
    pthread_cond_init(&inbox->changed, nullptr);
    int status = pthread_create(&inbox->thread, nullptr, run_inbox, inbox);
    if (status == 0)
        return inbox;
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(status), "cannot start a thread: %s",
                g_strerror(status));
    free_inbox(inbox);
    return nullptr;
}

void inbox_add(Inbox *inbox, ApiDelivery *delivery)
{
    pthread_mutex_lock(&inbox->lock);
    g_queue_push_tail(&inbox->waiting, delivery);
    pthread_cond_signal(&inbox->changed);
    pthread_mutex_unlock(&inbox->lock);
}

void inbox_stop(Inbox *inbox)
{
    pthread_mutex_lock(&inbox->lock);
    inbox->stopping = true;
    pthread_cond_signal(&inbox->changed);
    pthread_mutex_unlock(&inbox->lock);
    pthread_join(inbox->thread, nullptr);
    free_inbox(inbox);
}
