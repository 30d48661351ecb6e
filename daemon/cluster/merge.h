/* Merges pools by likelihood. */
#pragma once

#include "daemon/cluster/pools.h"

/* Joins clusters that explain each other, until none do. The pools must be gathered, and are left
 * so. */
void merge_pools(Pools *pools);
