/* Samples the window's sessions and cross-validates the ensemble on them. */
#pragma once

#include "api/blueprint.h"
#include "daemon/run/job.h"
#include "daemon/run/job_window.h"

/* A report for each target, not yet stored. */
typedef struct ClassifyRun ClassifyRun;

/* Trains through `reader`. It succeeds with *run nullptr when there is nothing to save: the stored
 * reports are current and the request does not force it, or the request was stopped. */
bool classify_run_train(Store *reader, const Settings *settings, const JobRequest *request,
                        const JobWindow *window, ClassifyRun **run, GError **error);
void classify_run_free(ClassifyRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassifyRun, classify_run_free)

/* Replaces the stored reports, within store_write. */
bool classify_run_save(Store *writer, const ClassifyRun *run, GError **error);

/* The target's served model in `run`, or the stored one when `run` is nullptr. As blueprint_load.
 */
bool classify_run_blueprint(Store *reader, const ClassifyRun *run, const Target *target,
                            Blueprint **blueprint, GError **error);
