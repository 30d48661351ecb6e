/* DBSCAN, after Ester, Kriegel, Sander and Xu. */
#pragma once

#include <stdatomic.h>

#include "daemon/cluster/partition.h"
#include "daemon/cluster/points.h"

/* A core point has `min_points` points, itself included, at a distance of `epsilon` or less. */
typedef struct {
    double epsilon;
    size_t min_points;
    const atomic_bool
        *stop; /* may be nullptr; once set, the work soon ends with a useless result */
} Density;

/* A point that is not core joins its nearest core point within reach, so the result depends on
 * neither the order of the points nor the number of threads. Memory does not grow with the number
 * of neighbours. `core` may be nullptr; else it is told which points are core. */
Partition *dbscan(const Points *points, const Density *density, bool *core);

/* The same for points on a line, by sorting. */
Partition *dbscan_line(const double *values, size_t count, const Density *density);
