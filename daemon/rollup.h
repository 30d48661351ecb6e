/* Keeps the days, the tracked paths and their counts in step with the stored hits. */
#pragma once

#include <stdatomic.h>

#include "daemon/settings/settings.h"
#include "store/path.h"
#include "store/store.h"

/* Rebuilds each day that has new hits, and all days when a setting that shapes them has changed;
 * chooses the tracked paths again when the window or a finished day has; and publishes all of that,
 * with the settings, in one lazy transaction. Then it prunes the hits past
 * history.keep_hits. Cheap when there is nothing to do.
 *
 * Other threads may add blocks meanwhile, but only one roll-up runs at a time. `now` is in seconds
 * since 1970. Once `*stop` is set (`stop` may be nullptr) it soon returns true, with nothing
 * changed.
 */
bool rollup_run(Store *writer, const Settings *settings, int64_t now, const atomic_bool *stop,
                GError **error);

/* The history as a run for `day` sees it: the window that ends there, the paths tracked over that
 * window, and nothing later. Hold a snapshot if a roll-up may run meanwhile. */
History *rollup_history_as_of(Store *store, const HistoryOptions *options, Day day, GError **error);
