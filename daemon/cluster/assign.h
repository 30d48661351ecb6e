/* A leader belongs where the others' pooled sessions predict its own. */
#pragma once

#include "daemon/cluster/fits.h"

/* Moves each member, and each other leader with at least `least_surprise`, to the cluster that
 * explains it best, if any does well enough; else it becomes noise, unless it is alone. The pools
 * must be gathered. Tells whether any moved. */
bool assign_leaders(Pools *pools, Fits *fits, double least_surprise);
