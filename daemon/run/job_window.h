/* The finished days that one job trains on and screens. */
#pragma once

#include "daemon/settings/settings.h"
#include "store/history.h"

typedef struct {
    HistoryState state;
    GArray *days; /* DayTotals; empty until a day with sessions has finished */
    /* Changes with the days and with the settings of the history, but not with a few late lines. */
    char *basis;
} JobWindow;

bool job_window_load(JobWindow *window, Store *reader, const Settings *settings, GError **error);
void job_window_clear(JobWindow *window);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JobWindow, job_window_clear)

/* Appends a line for each setting that shapes the history. */
void job_window_describe_settings(GString *text, const Settings *settings);
