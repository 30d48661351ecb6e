/* The job's second half: sample the window's sessions and cross-validate the ensemble on them. */
#pragma once

#include <stdio.h>

#include "daemon/job.h"

/* A report for each target, not yet stored. */
typedef struct ClassifyRun ClassifyRun;

/* Trains through `reader`. It succeeds with *run NULL when there is nothing to save: the stored
 * reports are current and the request does not force it, or the request was stopped. */
bool classify_run_train(Store *reader, const Settings *settings, const JobRequest *request,
                        ClassifyRun **run, GError **error);
void classify_run_free(ClassifyRun *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClassifyRun, classify_run_free)

/* Replaces the stored reports, within store_write. */
bool classify_run_save(Store *writer, const ClassifyRun *run, GError **error);

/* Writes a table of the stored reports for a person to read. */
bool classify_run_print(Store *store, FILE *out, GError **error);
