#include "daemon/webhook/courier.h"

#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

#include "daemon/webhook/news.h"
#include "daemon/webhook/post.h"
#include "store/outbox.h"

enum {
    LOOK_MILLISECONDS = 500,
    LONGEST_PAUSE = 600,        /* seconds between two tries */
    LIFETIME = SECONDS_PER_DAY, /* of a message that waits */
};

struct Courier {
    Store *writer;
    Store *reader; /* nullptr without a webhook */
    const Settings *settings;
    pthread_t thread;
    atomic_bool stop;
    int stop_event;

    /* The thread's own. */
    int64_t seen_version; /* of the database, when it was last searched for news */
    int64_t pause;        /* seconds; it doubles with each failure in a row */
    int64_t resume_at;    /* on GLib's monotonic clock */
    Attempt unsaved;      /* its message is 0 once it is saved; nothing is sent until then */
    char *last_warning;
};

static void warn_once(Courier *courier, const char *sentence)
{
    if (g_strcmp0(sentence, courier->last_warning) == 0)
        return;
    g_warning("%s", sentence);
    g_free(courier->last_warning);
    courier->last_warning = g_strdup(sentence);
}

static bool look_for_news(Courier *courier, GError **error)
{
    int64_t version = store_data_version(courier->reader);
    if (version != courier->seen_version &&
        !news_queue(courier->reader, courier->writer, courier->settings, time(nullptr), error))
        return false;
    courier->seen_version = version;
    return true;
}

static void back_off(Courier *courier, int64_t asked)
{
    courier->pause = MIN(MAX(MAX(1, 2 * courier->pause), asked), LONGEST_PAUSE);
    courier->resume_at = g_get_monotonic_time() + courier->pause * G_TIME_SPAN_SECOND;
}

static void give_up(Attempt *attempt, const char *reason)
{
    attempt->result = ATTEMPT_GIVEN_UP;
    attempt->failure = g_strconcat("a message to alert.webhook was given up: ", reason, nullptr);
    g_warning("%s", attempt->failure);
}

static Attempt try_next(Courier *courier, const Outbox *outbox)
{
    Attempt attempt = {.message = outbox->next_id, .time = time(nullptr)};
    if (attempt.time - outbox->next_added_at > LIFETIME) {
        give_up(&attempt, "it has waited for more than a day");
        return attempt;
    }
    PostOutcome outcome =
        post_json(courier->settings->webhook.url, outbox->next_body, &courier->stop);
    if (outcome.accepted) {
        attempt.result = ATTEMPT_DELIVERED;
        courier->pause = 0;
        g_clear_pointer(&courier->last_warning, g_free);
    } else if (outcome.final) {
        give_up(&attempt, outcome.account);
    } else if (courier->stop) {
        return (Attempt){};
    } else {
        attempt.result = ATTEMPT_FAILED;
        attempt.failure =
            g_strconcat("alert.webhook fails and will be tried again: ", outcome.account, nullptr);
        warn_once(courier, attempt.failure);
        back_off(courier, outcome.retry_after);
    }
    return attempt;
}

static bool write_attempt(Store *writer, void *attempt, GError **error)
{
    return store_save_attempt(writer, attempt, error);
}

static bool save_attempt(Courier *courier, GError **error)
{
    if (courier->unsaved.message &&
        !store_write(courier->writer, STORE_LAZY, write_attempt, &courier->unsaved, error))
        return false;
    g_free(courier->unsaved.failure);
    courier->unsaved = (Attempt){};
    return true;
}

static bool send_what_waits(Courier *courier, GError **error)
{
    while (save_attempt(courier, error)) {
        if (courier->stop || g_get_monotonic_time() < courier->resume_at)
            return true;
        g_auto(Outbox) outbox = {};
        if (!store_load_outbox(courier->reader, &outbox, error))
            return false;
        if (!outbox.next_body)
            return true;
        courier->unsaved = try_next(courier, &outbox);
    }
    return false;
}

static void *run(void *context)
{
    Courier *courier = context;
    do {
        g_autoptr(GError) error = nullptr;
        if (!look_for_news(courier, &error) || !send_what_waits(courier, &error)) {
            g_prefix_error(&error, "the messages to alert.webhook are held up: ");
            warn_once(courier, error->message);
        }
        poll(&(struct pollfd){.fd = courier->stop_event, .events = POLLIN}, 1, LOOK_MILLISECONDS);
    } while (!courier->stop);
    return nullptr;
}

static bool prepare_outbox(Store *writer, void *context, GError **error)
{
    const Courier *courier = context;
    g_auto(Outbox) outbox = {};
    if (!store_load_outbox(writer, &outbox, error))
        return false;
    if (!courier->reader)
        return !outbox.open || store_close_outbox(writer, error);
    return (outbox.open ||
            news_pass_over(courier->reader, writer, courier->settings, time(nullptr), error)) &&
           store_open_outbox(writer, error);
}

static bool start_thread(Courier *courier, GError **error)
{
    courier->stop_event = eventfd(0, EFD_CLOEXEC);
    int failure =
        courier->stop_event < 0 ? errno : pthread_create(&courier->thread, nullptr, run, courier);
    if (!failure)
        return true;
    close(courier->stop_event);
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(failure),
                "cannot start the thread for alert.webhook: %s", g_strerror(failure));
    return false;
}

Courier *courier_start(Store *writer, const Settings *settings, GError **error)
{
    g_autoptr(Store) reader = nullptr;
    if (settings->webhook.url && !(reader = store_open_reader(store_path(writer), error)))
        return nullptr;
    g_autofree Courier *courier = g_new(Courier, 1);
    *courier =
        (Courier){.writer = writer, .reader = reader, .settings = settings, .seen_version = -1};
    if (!store_write(writer, STORE_LAZY, prepare_outbox, courier, error) ||
        (reader && !start_thread(courier, error)))
        return nullptr;
    reader = nullptr;
    return g_steal_pointer(&courier);
}

void courier_stop(Courier *courier)
{
    if (courier->reader) {
        courier->stop = true;
        eventfd_write(courier->stop_event, 1);
        pthread_join(courier->thread, nullptr);
        close(courier->stop_event);
        store_close(courier->reader);
    }
    g_free(courier->unsaved.failure);
    g_free(courier->last_warning);
    g_free(courier);
}
