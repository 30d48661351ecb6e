/* Reads the settings again on SIGHUP, on a worker. One reload runs at a time, and the signals that
 * come meanwhile make one more. */
#pragma once

#include <uv.h>

#include "daemon/loop/setup.h"

/* Called on a worker, never twice at once. It must change nothing that the daemon uses. */
typedef Setup *SetupReader(void *context, GError **error);

/* Called on the loop, with a setup that it takes or else an error. */
typedef void SetupArrived(void *context, Setup *setup, const GError *error);

typedef struct {
    SetupReader *read;
    void *read_context;
    SetupArrived *arrived;
    void *arrived_context;

    /* Its own, but for closing the signal. */
    uv_signal_t signal;
    uv_work_t request;
    bool is_busy;
    bool is_wanted;
    Setup *setup;
    GError *error;
} Reloader;

/* The caller has filled in the callbacks. */
void reloader_start(Reloader *reloader, uv_loop_t *loop);

/* Ends the reload that `arrived` told of. Until then no other begins. */
void reloader_finish(Reloader *reloader);

/* No reload begins after this. One that is being read still arrives. */
void reloader_halt(Reloader *reloader);
