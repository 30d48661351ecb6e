/* The settings that shape the history. Read-only, so threads may share them. */
#pragma once

#include "store/calendar.h"

typedef struct {
    Calendar *calendar;
    int64_t session_gap;  /* seconds; 0 makes each hit a session */
    int64_t window;       /* days */
    int64_t min_sessions; /* that a tracked path needs */
    int64_t max_depth;
    int64_t max_paths;
    int64_t keep_hits; /* days with hits; 0 for all */

    char **assets;       /* file name extensions */
    char **ignore;       /* globs */
    char **include;      /* "METHOD glob" */
    GPtrArray *rewrites; /* PageRewrite */
    GPtrArray *sections; /* Section; nothing that is stored depends on them */

    char **bot_agents;    /* text that an agent contains */
    GArray *bot_networks; /* AddressRange */
} HistoryOptions;

/* The first day of the window that ends at `last_day`. */
static inline Day history_window_start(const HistoryOptions *options, Day last_day)
{
    return last_day - (Day)options->window + 1;
}
