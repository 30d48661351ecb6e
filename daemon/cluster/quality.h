/* Homogeneity and separation, from the similarity e^-D of pairs of clustered points. */
#pragma once

#include "daemon/cluster/partition.h"
#include "daemon/cluster/points.h"

/* With more members than this, a seeded sample of so many is measured. */
constexpr int QUALITY_MAX_MEMBERS = 5000;

/* A figure with no pair to go by is NaN. */
typedef struct {
    double h_avg; /* the mean over pairs within a cluster */
    double h_min; /* that mean in the worst cluster */
    double s_avg; /* the mean over pairs from different clusters */
    double s_max; /* that mean for the two most similar clusters */
    bool sampled;
} Quality;

Quality quality_measure(const Points *points, const Partition *partition);
