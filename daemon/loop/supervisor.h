/* Tells systemd how the daemon is. Without NOTIFY_SOCKET in the environment it does nothing. */
#pragma once

#include <uv.h>

/* Feeds the watchdog from `timer`, if there is one to feed. The timer keeps no loop running. */
void supervisor_feed_watchdog(uv_timer_t *timer);

/* After the start, and after each reload whether or not it worked. */
void supervisor_ready(const char *status);

void supervisor_status(const char *status);
void supervisor_reloading();
void supervisor_stopping();
