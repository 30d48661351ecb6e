/* Runs the watches on the stored hits, and stores what they raise. */
#pragma once

#include <stdatomic.h>

#include "daemon/settings/settings.h"
#include "store/store.h"

/* For the daemon. It keeps the earlier days' counts, so a check reads only the days that have
 * changed. One thread at a time may use it. */
typedef struct Watcher Watcher;

/* `stop` cuts a check short, and nothing of it is then stored. */
Watcher *watcher_new(Store *writer, const Settings *settings, const atomic_bool *stop);
void watcher_free(Watcher *watcher);

/* Judges each moment since the last check of any daemon. The lines up to `now` must be stored. */
bool watcher_check(Watcher *watcher, int64_t now, GError **error);

/* Judges the days from `since` to the last hit before `now`, and returns the Alerts that would have
 * been raised. They are stored as replays, except where a daemon was watching. */
GArray *watcher_replay(Store *writer, const Settings *settings, Day since, int64_t now,
                       GError **error);
