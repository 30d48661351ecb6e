/* A clustering run for a person to read. */
#pragma once

#include <stdio.h>

#include "store/store.h"

/* Writes a summary of the latest run, which must exist, and a table of its busiest clusters. */
bool cluster_print_latest(Store *store, FILE *out, GError **error);
