/* The daemon. A libuv loop keeps the time, the signals and the file notices, and hands each step
 * that falls due to a worker; the HTTP server has threads of its own. */
#pragma once

#include "api/guard.h"
#include "api/listener.h"
#include "daemon/settings/settings.h"
#include "store/store.h"

/* Follows `logs` (files and globs, ended by NULL) and answers on `listener` until SIGTERM or
 * SIGINT. When it returns true, all that it stored is on disk. */
bool loop_run(Store *writer, const Settings *settings, char *const *logs, Listener *listener,
              const Guard *guard, GError **error);
