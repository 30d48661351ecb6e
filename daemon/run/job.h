/* The scheduled job: retrain the ensemble, cluster the finished days, publish both at once. */
#pragma once

#include <stdatomic.h>

#include "daemon/settings/settings.h"
#include "store/store.h"

typedef struct {
    bool cluster;
    bool classify;
    bool force;              /* also when nothing has changed since the last run */
    bool catch_up;           /* replay the recent or missed days that lack their run */
    const Day *since;        /* may be nullptr; otherwise replay every day from this one on */
    int64_t now;             /* seconds since 1970 */
    const atomic_bool *stop; /* may be nullptr; once set, the job soon ends and publishes no more */
} JobRequest;

/* Works on the history as the last roll-up left it, through a reader of its own, so lines and
 * roll-ups go on meanwhile. Only one job runs at a time. */
bool job_run(Store *writer, const Settings *settings, const JobRequest *request, GError **error);
