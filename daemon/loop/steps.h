/* What the daemon's workers do. These calls block, so the loop's thread makes none of them. */
#pragma once

#include <stdatomic.h>

#include "daemon/feed/follower.h"
#include "daemon/loop/schedule.h"
#include "daemon/loop/watch_meter.h"
#include "daemon/run/watcher.h"
#include "daemon/settings/settings.h"

typedef struct {
    Store *writer;
    const Settings *settings;
    Follower *follower;
    Watcher *watcher;
    WatchMeter *watch_meter;
    atomic_bool stop;             /* once set, every step soon ends */
    _Atomic int64_t read_through; /* the wall clock at the start of the last complete read */

    /* Each belongs to one step while that runs. */
    char **directories;   /* the read's: where a change calls for another */
    int64_t compacted_at; /* the roll-up's, on GLib's monotonic clock; 0 before the first time */
} Steps;

/* `asked` is what schedule_begin returned. An error is a sentence that names the step. The follower
 * reports its own problems, so a read may be incomplete without one. */
StepOutcome steps_run(Steps *steps, Step step, bool asked, GError **error);
