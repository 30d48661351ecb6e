/* People's page views and errors on each configured watch, among the hits that were stored since
 * the daemon started. For /metrics. */
#pragma once

#include <stdatomic.h>

#include "daemon/settings/settings.h"
#include "store/store.h"

typedef struct WatchMeter WatchMeter;

/* Call it before any line is stored. `stop` cuts an update short. */
WatchMeter *watch_meter_new(Store *writer, const Settings *settings, const atomic_bool *stop,
                            GError **error);
void watch_meter_free(WatchMeter *meter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WatchMeter, watch_meter_free)

/* Recounts the days that have new blocks. One thread at a time may call it, and before those
 * blocks are compacted. */
bool watch_meter_update(WatchMeter *meter, GError **error);

/* On any thread. */
void watch_meter_write(const WatchMeter *meter, GString *text);
