/* The refinement of the paper's Figures 3 and 4. Each step changes the partition in place. */
#pragma once

#include "daemon/cluster/dbscan.h"

/* Runs DBSCAN inside each cluster. What it leaves out becomes noise. */
void refine_split(const Points *points, const Density *density, Partition *partition);

/* Joins the two clusters with the nearest centroids, for as long as those are nearer than
 * `distance`. */
void refine_merge(const Points *points, double distance, Partition *partition);

/* Splits, then merges at twice epsilon, until a partition repeats: the two can undo each other. */
void refine_until_repeat(const Points *points, const Density *density, Partition *partition);
