#include "daemon/loop/supervisor.h"

#include <glib.h>
#include <inttypes.h>
#include <systemd/sd-daemon.h>

static void on_watchdog_due([[maybe_unused]] uv_timer_t *timer)
{
    sd_notify(0, "WATCHDOG=1");
}

void supervisor_feed_watchdog(uv_timer_t *timer)
{
    uint64_t microseconds;
    uv_unref((uv_handle_t *)timer);
    if (sd_watchdog_enabled(0, &microseconds) > 0)
        uv_timer_start(timer, on_watchdog_due, 0,
                       MAX(microseconds / 2 / G_TIME_SPAN_MILLISECOND, 1));
}

/* A newline would begin another assignment. */
static void notify(const char *assignments, const char *status)
{
    g_autofree char *line = g_strdelimit(g_utf8_make_valid(status, -1), "\r\n", ' ');
    sd_notifyf(0, "%sSTATUS=%s", assignments, line);
}

void supervisor_ready(const char *status)
{
    notify("READY=1\n", status);
}

void supervisor_status(const char *status)
{
    notify("", status);
}

void supervisor_reloading()
{
    sd_notifyf(0, "RELOADING=1\nMONOTONIC_USEC=%" PRId64 "\nSTATUS=reloading",
               g_get_monotonic_time());
}

void supervisor_stopping()
{
    notify("STOPPING=1\n", "stopping");
}
