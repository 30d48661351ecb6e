#include "daemon/loop/reloader.h"

#include <signal.h>

#include "daemon/loop/supervisor.h"

static void read_setup(uv_work_t *request)
{
    Reloader *reloader = request->data;
    reloader->setup = reloader->read(reloader->read_context, &reloader->error);
}

static void after_reading(uv_work_t *request, [[maybe_unused]] int status)
{
    Reloader *reloader = request->data;
    g_autoptr(GError) error = g_steal_pointer(&reloader->error);
    reloader->arrived(reloader->arrived_context, g_steal_pointer(&reloader->setup), error);
}

static void begin_if_wanted(Reloader *reloader)
{
    if (reloader->is_busy || !reloader->is_wanted)
        return;
    reloader->is_busy = true;
    reloader->is_wanted = false;
    supervisor_reloading();
    uv_queue_work(reloader->signal.loop, &reloader->request, read_setup, after_reading);
}

static void on_hangup(uv_signal_t *handle, [[maybe_unused]] int number)
{
    Reloader *reloader = handle->data;
    reloader->is_wanted = true;
    begin_if_wanted(reloader);
}

void reloader_start(Reloader *reloader, uv_loop_t *loop)
{
    uv_signal_init(loop, &reloader->signal);
    reloader->signal.data = reloader->request.data = reloader;
    uv_signal_start(&reloader->signal, on_hangup, SIGHUP);
    uv_unref((uv_handle_t *)&reloader->signal);
}

void reloader_finish(Reloader *reloader)
{
    reloader->is_busy = false;
    begin_if_wanted(reloader);
}

void reloader_halt(Reloader *reloader)
{
    reloader->is_busy = true;
}
