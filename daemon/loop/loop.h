/* The daemon. A libuv loop keeps the time, the signals and the file notices, and hands each step
 * that falls due to a worker; the HTTP server has threads of its own. */
#pragma once

#include "api/listener.h"
#include "daemon/loop/reloader.h"
#include "store/store.h"

/* Follows the logs of `setup`, which it takes, and answers on `listener` until SIGTERM or SIGINT.
 * On SIGHUP it goes on with what `read` gives. When it returns true, all that it stored is on
 * disk. */
bool loop_run(Store *writer, Setup *setup, Listener *listener, SetupReader *read, void *context,
              GError **error);
