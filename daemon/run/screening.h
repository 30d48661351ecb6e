/* Puts the `bot` model to work on the window's sessions that declare no robot: the suspects, and
 * each day's automated sessions, from which any clustering run can count its bot_share. */
#pragma once

#include <jansson.h>

#include "daemon/run/classify_run.h"

typedef struct {
    GArray *days; /* ScreenedDay; empty without a model that is better than chance */
    char *basis;  /* this and the next are nullptr when what is stored is current */
    json_t *suspects;
} Screening;

/* Uses the model in `models`. When that is nullptr it uses the stored model, and only if the stored
 * screening is out of date. The screening of a request that was stopped must not be saved. */
Screening *screening_make(Store *reader, const Settings *settings, const JobRequest *request,
                          const JobWindow *window, const ClassifyRun *models, GError **error);
void screening_free(Screening *screening);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Screening, screening_free)

/* Within store_write. */
bool screening_save(Store *writer, const Screening *screening, GError **error);
