/* A clustering run for a person to read. */
#pragma once

#include <stdio.h>

#include "store/day.h"
#include "store/store.h"

/* Writes a summary of the latest run, which must exist, a table of its busiest clusters, and the
 * events from `since` on. The run's own events are always among them. */
bool cluster_print_latest(Store *store, Day since, FILE *out, GError **error);
