/* Reads the sessions of the window's finished days into the targets' samples. */
#pragma once

#include <stdatomic.h>

#include "daemon/classify/sample.h"
#include "daemon/history/options.h"
#include "store/history.h"

/* Uses all cores. Once `stop`, which may be nullptr, is set, it skips the days that are left. */
bool classify_draw(Store *reader, const HistoryOptions *options, const HistoryState *state,
                   const atomic_bool *stop, Sample *const samples[TARGET_COUNT], GError **error);
