#include "daemon/loop/loop.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <uv.h>

#include "api/server.h"
#include "daemon/feed/inbox.h"
#include "daemon/loop/notifier.h"
#include "daemon/loop/step_meter.h"
#include "daemon/loop/steps.h"
#include "daemon/webhook/courier.h"

static const int STOP_SIGNALS[] = {SIGTERM, SIGINT};

typedef struct Loop Loop;

/* One step's way to a thread of libuv's pool and back. The pool has a thread for each step. */
typedef struct {
    uv_work_t request;
    Loop *loop;
    Step step;
    bool asked;
    StepOutcome outcome;
    double seconds;
    GError *error;
} Work;

struct Loop {
    uv_loop_t uv;
    uv_timer_t timer;
    uv_async_t wake_up;
    uv_signal_t signals[G_N_ELEMENTS(STOP_SIGNALS)];
    Notifier *notifier;
    Work works[STEP_COUNT];
    Steps steps;
    Inbox *inbox;
    Day today;
    bool has_caught_up;

    /* The HTTP threads and the inbox share these with the loop. */
    pthread_mutex_t lock;
    Schedule *schedule;
    StepMeter step_meter;
    char *failures[STEP_COUNT]; /* why the step's last run failed, or NULL */
    char *inbox_failure;        /* the same for its last commit */
};

static void dispatch(Loop *loop);

static int64_t milliseconds(void)
{
    return g_get_monotonic_time() / G_TIME_SPAN_MILLISECOND;
}

static void ask_for(Loop *loop, Step step)
{
    pthread_mutex_lock(&loop->lock);
    schedule_ask(loop->schedule, step);
    pthread_mutex_unlock(&loop->lock);
}

static void do_work(uv_work_t *request)
{
    Work *work = request->data;
    int64_t began_at = g_get_monotonic_time();
    work->outcome = steps_run(&work->loop->steps, work->step, work->asked, &work->error);
    work->seconds = (double)(g_get_monotonic_time() - began_at) / G_TIME_SPAN_SECOND;
}

static void after_work(uv_work_t *request, int status G_GNUC_UNUSED)
{
    Work *work = request->data;
    Loop *loop = work->loop;
    g_autoptr(GError) error = g_steal_pointer(&work->error);
    if (loop->steps.stop)
        return;
    if (error && g_strcmp0(error->message, loop->failures[work->step]) != 0)
        g_warning("%s", error->message);

    pthread_mutex_lock(&loop->lock);
    g_free(loop->failures[work->step]);
    loop->failures[work->step] = error ? g_strdup(error->message) : NULL;
    step_meter_add(&loop->step_meter, work->step, work->seconds, error != NULL);
    schedule_end(loop->schedule, work->step, work->outcome, milliseconds());
    bool caught_up = schedule_caught_up(loop->schedule, milliseconds());
    pthread_mutex_unlock(&loop->lock);

    if (caught_up && !loop->has_caught_up)
        g_message("caught up");
    loop->has_caught_up |= caught_up;
    dispatch(loop);
}

/* Returns when the step is due next. */
static int64_t begin_if_due(Loop *loop, Step step, int64_t now)
{
    Work *work = &loop->works[step];
    pthread_mutex_lock(&loop->lock);
    int64_t due = schedule_due(loop->schedule, step);
    if (due <= now)
        *work =
            (Work){.loop = loop, .step = step, .asked = schedule_begin(loop->schedule, step, now)};
    pthread_mutex_unlock(&loop->lock);
    if (due > now)
        return due;

    /* Armed before the read, so that a line written during it is noticed. */
    if (step == STEP_READ && loop->steps.directories)
        notifier_arm(loop->notifier, loop->steps.directories);
    work->request.data = work;
    uv_queue_work(&loop->uv, &work->request, do_work, after_work);
    return SCHEDULE_NEVER;
}

static Day current_day(const Loop *loop)
{
    return calendar_day_of(loop->steps.settings->history.calendar, time(NULL));
}

static void on_timer(uv_timer_t *timer)
{
    dispatch(timer->loop->data);
}

/* Begins every step that is due, and sets the timer for the next. */
static void dispatch(Loop *loop)
{
    if (loop->steps.stop)
        return;
    Day today = current_day(loop);
    if (today != loop->today)
        ask_for(loop, STEP_ROLL_UP);
    loop->today = today;

    uv_update_time(&loop->uv);
    int64_t now = milliseconds();
    int64_t next = SCHEDULE_NEVER;
    for (Step step = 0; step < STEP_COUNT; step++) {
        int64_t due = begin_if_due(loop, step, now);
        next = MIN(next, due);
    }
    uv_timer_start(&loop->timer, on_timer, next - now, 0);
}

static void on_wake_up(uv_async_t *wake_up)
{
    dispatch(wake_up->loop->data);
}

static void on_logs_changed(void *loop)
{
    ask_for(loop, STEP_READ);
    dispatch(loop);
}

static void on_stop_signal(uv_signal_t *handle, int number G_GNUC_UNUSED)
{
    Loop *loop = handle->loop->data;
    if (!atomic_exchange(&loop->steps.stop, true))
        uv_stop(&loop->uv);
}

/* On an HTTP thread. */
static void report_status(void *context, ApiLiveStatus *status)
{
    Loop *loop = context;
    pthread_mutex_lock(&loop->lock);
    int64_t now = milliseconds();
    status->caught_up = schedule_caught_up(loop->schedule, now);
    status->job_running = schedule_job_pending(loop->schedule, now);
    for (Step step = 0; step < STEP_COUNT; step++)
        if (loop->failures[step])
            g_ptr_array_add(status->warnings, g_strdup(loop->failures[step]));
    if (loop->inbox_failure)
        g_ptr_array_add(status->warnings, g_strdup(loop->inbox_failure));
    pthread_mutex_unlock(&loop->lock);
}

/* On an HTTP thread. */
static void write_metrics(void *context, GString *text)
{
    Loop *loop = context;
    pthread_mutex_lock(&loop->lock);
    step_meter_write(&loop->step_meter, text);
    pthread_mutex_unlock(&loop->lock);
    watch_meter_write(loop->steps.watch_meter, text);
}

/* On an HTTP thread. */
static void start_run(void *context)
{
    Loop *loop = context;
    ask_for(loop, STEP_JOB);
    uv_async_send(&loop->wake_up);
}

/* On an HTTP thread. */
static void deliver(void *context, ApiDelivery *delivery)
{
    Loop *loop = context;
    inbox_add(loop->inbox, delivery);
}

/* On the inbox's thread. */
static void on_inbox_commit(void *context, bool added_hits, const GError *error)
{
    Loop *loop = context;
    if (error && g_strcmp0(error->message, loop->inbox_failure) != 0)
        g_warning("%s", error->message);
    pthread_mutex_lock(&loop->lock);
    g_free(loop->inbox_failure);
    loop->inbox_failure = error ? g_strdup(error->message) : NULL;
    if (added_hits)
        schedule_add_posted(loop->schedule);
    pthread_mutex_unlock(&loop->lock);
    uv_async_send(&loop->wake_up);
}

static bool open_loop(Loop *loop, char *const *logs, GError **error)
{
    int status = uv_loop_init(&loop->uv);
    if (status < 0) {
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(-status),
                    "cannot start the event loop: %s", uv_strerror(status));
        return false;
    }
    loop->uv.data = loop;
    uv_timer_init(&loop->uv, &loop->timer);
    uv_async_init(&loop->uv, &loop->wake_up, on_wake_up);
    for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++) {
        uv_signal_init(&loop->uv, &loop->signals[i]);
        uv_signal_start(&loop->signals[i], on_stop_signal, STOP_SIGNALS[i]);
        uv_unref((uv_handle_t *)&loop->signals[i]);
    }
    const Settings *settings = loop->steps.settings;
    pthread_mutex_init(&loop->lock, NULL);
    loop->schedule = schedule_new(settings->schedule_every * 1000);
    loop->steps.follower = follower_new(loop->steps.writer, logs, settings);
    loop->steps.watcher = watcher_new(loop->steps.writer, settings, &loop->steps.stop);
    loop->notifier = notifier_new(&loop->uv, on_logs_changed, loop);
    loop->today = current_day(loop);
    return true;
}

/* Waits for the steps under way. Signals are still caught, so a second one cannot cut it short. */
static void drain_loop(Loop *loop)
{
    loop->steps.stop = true;
    g_clear_pointer(&loop->inbox, inbox_stop);
    notifier_free(loop->notifier);
    uv_close((uv_handle_t *)&loop->wake_up, NULL);
    uv_close((uv_handle_t *)&loop->timer, NULL);
    uv_run(&loop->uv, UV_RUN_DEFAULT);
}

static void close_loop(Loop *loop)
{
    watcher_free(loop->steps.watcher);
    follower_free(loop->steps.follower);
    g_strfreev(loop->steps.directories);
    schedule_free(loop->schedule);
    for (Step step = 0; step < STEP_COUNT; step++)
        g_free(loop->failures[step]);
    g_free(loop->inbox_failure);
    pthread_mutex_destroy(&loop->lock);
    for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++)
        uv_close((uv_handle_t *)&loop->signals[i], NULL);
    uv_run(&loop->uv, UV_RUN_DEFAULT);
    uv_loop_close(&loop->uv);
}

static bool serve_until_signal(Loop *loop, Listener *listener, const Guard *guard, GError **error)
{
    g_autoptr(Courier) courier = courier_start(loop->steps.writer, loop->steps.settings, error);
    if (!courier)
        return false;
    loop->inbox =
        inbox_start(loop->steps.writer, loop->steps.settings, on_inbox_commit, loop, error);
    if (!loop->inbox)
        return false;
    ApiDaemon daemon = {
        .status = report_status,
        .write_metrics = write_metrics,
        .start_run = start_run,
        .deliver = deliver,
        .context = loop,
        .guard = guard,
    };
    Server *server = server_start(listener, store_path(loop->steps.writer),
                                  &loop->steps.settings->history, &daemon, error);
    if (!server)
        return false;
    g_message("listening on %s", listener->url);
    dispatch(loop);
    uv_run(&loop->uv, UV_RUN_DEFAULT);
    g_message("stopping");
    server_stop(server);
    return true;
}

bool loop_run(Store *writer, const Settings *settings, char *const *logs, Listener *listener,
              const Guard *guard, GError **error)
{
    /* The reader of our messages may go away, and that is no reason to stop. */
    signal(SIGPIPE, SIG_IGN);

    Loop loop = {.steps = {.writer = writer, .settings = settings}};
    g_autoptr(WatchMeter) watch_meter = watch_meter_new(writer, settings, &loop.steps.stop, error);
    loop.steps.watch_meter = watch_meter;
    if (!watch_meter || !open_loop(&loop, logs, error))
        return false;
    bool served = serve_until_signal(&loop, listener, guard, error);
    drain_loop(&loop);
    bool synced = served && store_sync(writer, error);
    close_loop(&loop);
    return synced;
}
