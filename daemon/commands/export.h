/* The tables that `export` writes. Each reads within the caller's snapshot. */
#pragma once

#include "daemon/classify/targets.h"
#include "daemon/commands/export_output.h"
#include "daemon/settings/settings.h"
#include "store/store.h"

bool export_history(Store *store, const Settings *settings, ExportOutput *output, GError **error);

/* With a target, the rows that its sample is drawn from. With nullptr, every session. */
bool export_sessions(Store *store, const Settings *settings, const Target *target,
                     ExportOutput *output, GError **error);
