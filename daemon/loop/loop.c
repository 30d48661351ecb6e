#include "daemon/loop/loop.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

#include "api/server.h"
#include "daemon/feed/inbox.h"
#include "daemon/loop/notifier.h"
#include "daemon/loop/step_meter.h"
#include "daemon/loop/steps.h"
#include "daemon/loop/supervisor.h"
#include "daemon/print/log.h"
#include "daemon/webhook/courier.h"

static const int STOP_SIGNALS[] = {SIGTERM, SIGINT};

/* Against a thread that answers a request, a step then gets a tenth of a core. */
constexpr int STEP_NICENESS = 10;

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
    uv_timer_t watchdog;
    uv_async_t wake_up;
    uv_signal_t signals[G_N_ELEMENTS(STOP_SIGNALS)];
    Notifier *notifier;
    Work works[STEP_COUNT];
    Steps steps;
    size_t steps_under_way;
    Inbox *inbox;
    Courier *courier;
    Server *server;
    ApiDaemon daemon;
    const char *url;
    Reloader reloader;
    Setup *setup;
    Setup *next_setup; /* it waits for the steps under way to end */
    bool is_stopping;
    GError *fatal;
    Day today;
    bool has_caught_up;

    /* The HTTP threads and the inbox share these with the loop. */
    pthread_mutex_t lock;
    Schedule *schedule;
    StepMeter step_meter;
    char *failures[STEP_COUNT]; /* why the step's last run failed, or nullptr */
    char *inbox_failure;        /* the same for its last commit */
    char *reload_failure;
};

static void dispatch(Loop *loop);
static void switch_setup_when_idle(Loop *loop);

static int64_t milliseconds()
{
    return g_get_monotonic_time() / G_TIME_SPAN_MILLISECOND;
}

static void ask_for(Loop *loop, Step step)
{
    pthread_mutex_lock(&loop->lock);
    schedule_ask(loop->schedule, step);
    pthread_mutex_unlock(&loop->lock);
}

static char *describe_state(const Loop *loop)
{
    if (loop->reload_failure)
        return g_strdup(loop->reload_failure);
    return g_strdup_printf("%s; listening on %s", loop->has_caught_up ? "caught up" : "catching up",
                           loop->url);
}

static void announce(const Loop *loop, void (*tell)(const char *status))
{
    g_autofree char *state = describe_state(loop);
    tell(state);
}

/* On Linux a priority is one thread's, and passes to those that it starts. */
static void give_way_to_requests()
{
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, getpid()) + STEP_NICENESS);
}

static void do_work(uv_work_t *request)
{
    Work *work = request->data;
    give_way_to_requests();
    int64_t began_at = g_get_monotonic_time();
    work->outcome = steps_run(&work->loop->steps, work->step, work->asked, &work->error);
    work->seconds = (double)(g_get_monotonic_time() - began_at) / G_TIME_SPAN_SECOND;
}

static void after_work(uv_work_t *request, [[maybe_unused]] int status)
{
    Work *work = request->data;
    Loop *loop = work->loop;
    g_autoptr(GError) error = g_steal_pointer(&work->error);
    loop->steps_under_way--;
    if (loop->steps.stop) {
        switch_setup_when_idle(loop);
        return;
    }
    work->asked = false; /* it stays set for a step that a reload cut short */
    if (error && g_strcmp0(error->message, loop->failures[work->step]) != 0)
        g_warning("%s", error->message);

    pthread_mutex_lock(&loop->lock);
    g_free(loop->failures[work->step]);
    loop->failures[work->step] = error ? g_strdup(error->message) : nullptr;
    step_meter_add(&loop->step_meter, work->step, work->seconds, error != nullptr);
    schedule_end(loop->schedule, work->step, work->outcome, milliseconds());
    bool caught_up = schedule_caught_up(loop->schedule, milliseconds());
    pthread_mutex_unlock(&loop->lock);

    if (caught_up && !loop->has_caught_up) {
        loop->has_caught_up = true;
        g_message("caught up");
        announce(loop, supervisor_status);
    }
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
    loop->steps_under_way++;
    uv_queue_work(&loop->uv, &work->request, do_work, after_work);
    return SCHEDULE_NEVER;
}

static Day current_day(const Loop *loop)
{
    return calendar_day_of(loop->steps.settings->history.calendar, time(nullptr));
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

static void stop(Loop *loop)
{
    if (!loop->is_stopping)
        uv_stop(&loop->uv);
    loop->is_stopping = true;
    loop->steps.stop = true;
    reloader_halt(&loop->reloader);
}

static void on_stop_signal(uv_signal_t *handle, [[maybe_unused]] int number)
{
    stop(handle->loop->data);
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
    if (loop->reload_failure)
        g_ptr_array_add(status->warnings, g_strdup(loop->reload_failure));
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
    loop->inbox_failure = error ? g_strdup(error->message) : nullptr;
    if (added_hits)
        schedule_add_posted(loop->schedule);
    pthread_mutex_unlock(&loop->lock);
    uv_async_send(&loop->wake_up);
}

/* No step may be under way, and no request. */
static void drop_setup(Loop *loop)
{
    g_clear_pointer(&loop->inbox, inbox_stop);
    g_clear_pointer(&loop->steps.watcher, watcher_free);
    g_clear_pointer(&loop->steps.follower, follower_free);
    g_clear_pointer(&loop->steps.watch_meter, watch_meter_free);
    g_clear_pointer(&loop->steps.directories, g_strfreev);
    g_clear_pointer(&loop->schedule, schedule_free);
    for (Step step = 0; step < STEP_COUNT; step++)
        g_clear_pointer(&loop->failures[step], g_free);
    g_clear_pointer(&loop->inbox_failure, g_free);
    g_clear_pointer(&loop->setup, setup_free);
}

/* Makes every part anew from `next_setup`, as a restart would, so each goes on from what is stored.
 * When it fails, the parts that the server uses are still there. */
static bool take_next_setup(Loop *loop, GError **error)
{
    Steps *steps = &loop->steps;
    const Settings *settings = loop->next_setup->settings;
    g_clear_pointer(&loop->courier, courier_stop);
    g_autoptr(Courier) courier = courier_start(steps->writer, settings, error);
    g_autoptr(WatchMeter) watch_meter =
        courier ? watch_meter_new(steps->writer, settings, &steps->stop, error) : nullptr;
    Inbox *inbox =
        watch_meter ? inbox_start(steps->writer, settings, on_inbox_commit, loop, error) : nullptr;
    if (!inbox)
        return false;

    drop_setup(loop);
    loop->setup = g_steal_pointer(&loop->next_setup);
    loop->courier = g_steal_pointer(&courier);
    loop->inbox = inbox;
    loop->daemon.guard = loop->setup->guard;
    loop->schedule = schedule_new(settings->schedule_every * 1000);
    steps->settings = settings;
    steps->watch_meter = g_steal_pointer(&watch_meter);
    steps->follower = follower_new(steps->writer, loop->setup->logs, settings);
    steps->watcher = watcher_new(steps->writer, settings, &steps->stop);
    steps->stop = false;
    loop->today = current_day(loop);
    loop->has_caught_up = false;
    return true;
}

static void end_reload(Loop *loop, const GError *error)
{
    pthread_mutex_lock(&loop->lock);
    g_free(loop->reload_failure);
    loop->reload_failure =
        error
            ? g_strconcat("the reload failed, so the old settings stay: ", error->message, nullptr)
            : nullptr;
    pthread_mutex_unlock(&loop->lock);
    if (error)
        log_failure(loop->reload_failure);
    else
        g_message("reloaded the settings");
    announce(loop, supervisor_ready);
    reloader_finish(&loop->reloader);
}

static void switch_setup_when_idle(Loop *loop)
{
    if (loop->steps_under_way > 0 || loop->is_stopping)
        return;
    server_hold(loop->server);
    pthread_mutex_lock(&loop->lock);
    bool owes_job = schedule_is_asked(loop->schedule, STEP_JOB) || loop->works[STEP_JOB].asked;
    pthread_mutex_unlock(&loop->lock);
    bool switched = take_next_setup(loop, &loop->fatal);
    loop->works[STEP_JOB].asked = false;
    if (owes_job)
        ask_for(loop, STEP_JOB);
    server_resume(loop->server, &loop->setup->settings->history);
    if (switched)
        end_reload(loop, nullptr);
    else
        stop(loop);
    dispatch(loop);
}

static void on_setup_read(void *context, Setup *setup, const GError *error)
{
    Loop *loop = context;
    loop->next_setup = setup;
    if (loop->is_stopping)
        return;
    if (error) {
        end_reload(loop, error);
        return;
    }
    loop->steps.stop = true;
    switch_setup_when_idle(loop);
}

static bool open_loop(Loop *loop, GError **error)
{
    int status = uv_loop_init(&loop->uv);
    if (status < 0) {
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(-status),
                    "cannot start the event loop: %s", uv_strerror(status));
        return false;
    }
    loop->uv.data = loop;
    uv_timer_init(&loop->uv, &loop->timer);
    uv_timer_init(&loop->uv, &loop->watchdog);
    supervisor_feed_watchdog(&loop->watchdog);
    uv_async_init(&loop->uv, &loop->wake_up, on_wake_up);
    for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++) {
        uv_signal_init(&loop->uv, &loop->signals[i]);
        uv_signal_start(&loop->signals[i], on_stop_signal, STOP_SIGNALS[i]);
        uv_unref((uv_handle_t *)&loop->signals[i]);
    }
    reloader_start(&loop->reloader, &loop->uv);
    pthread_mutex_init(&loop->lock, nullptr);
    loop->notifier = notifier_new(&loop->uv, on_logs_changed, loop);
    return true;
}

/* Waits for the steps under way. Signals are still caught, so a second one cannot cut it short. */
static void drain_loop(Loop *loop)
{
    loop->is_stopping = true;
    stop(loop);
    g_clear_pointer(&loop->courier, courier_stop);
    g_clear_pointer(&loop->inbox, inbox_stop);
    notifier_free(loop->notifier);
    uv_close((uv_handle_t *)&loop->wake_up, nullptr);
    uv_close((uv_handle_t *)&loop->timer, nullptr);
    uv_run(&loop->uv, UV_RUN_DEFAULT);
}

static void close_loop(Loop *loop)
{
    drop_setup(loop);
    g_clear_pointer(&loop->next_setup, setup_free);
    g_free(loop->reload_failure);
    pthread_mutex_destroy(&loop->lock);
    for (size_t i = 0; i < G_N_ELEMENTS(STOP_SIGNALS); i++)
        uv_close((uv_handle_t *)&loop->signals[i], nullptr);
    uv_close((uv_handle_t *)&loop->reloader.signal, nullptr);
    uv_close((uv_handle_t *)&loop->watchdog, nullptr);
    uv_run(&loop->uv, UV_RUN_DEFAULT);
    uv_loop_close(&loop->uv);
}

static bool serve_until_signal(Loop *loop, Listener *listener, GError **error)
{
    if (!take_next_setup(loop, error))
        return false;
    loop->server = server_start(listener, store_path(loop->steps.writer),
                                &loop->steps.settings->history, &loop->daemon, error);
    if (!loop->server)
        return false;
    g_message("listening on %s", listener->url);
    announce(loop, supervisor_ready);
    dispatch(loop);
    uv_run(&loop->uv, UV_RUN_DEFAULT);
    g_message("stopping");
    supervisor_stopping();
    server_stop(loop->server);
    if (loop->fatal)
        g_propagate_error(error, loop->fatal);
    return !loop->fatal;
}

bool loop_run(Store *writer, Setup *setup, Listener *listener, SetupReader *read, void *context,
              GError **error)
{
    /* The reader of our messages may go away, and that is no reason to stop. */
    signal(SIGPIPE, SIG_IGN);

    Loop loop = {
        .steps.writer = writer,
        .url = listener->url,
        .next_setup = setup,
        .daemon = {.status = report_status,
                   .write_metrics = write_metrics,
                   .start_run = start_run,
                   .deliver = deliver,
                   .context = &loop},
        .reloader = {.read = read,
                     .read_context = context,
                     .arrived = on_setup_read,
                     .arrived_context = &loop},
    };
    if (!open_loop(&loop, error)) {
        setup_free(setup);
        return false;
    }
    bool served = serve_until_signal(&loop, listener, error);
    drain_loop(&loop);
    bool synced = served && store_sync(writer, error);
    close_loop(&loop);
    return synced;
}
