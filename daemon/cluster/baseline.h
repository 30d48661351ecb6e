/* The site's ordinary traffic: what a path that does not change would follow. */
#pragma once

#include "daemon/cluster/clustering.h"

/* A share for each day, above 0 and summing to 1. It comes from the steadier pages, so neither a
 * launch nor a flood on one page moves it. The caller frees it. */
double *baseline_find(const ClusterInput *input);
