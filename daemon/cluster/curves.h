/* The curves of a set of clusters, and how much better than the baseline each explains a series of
 * counts. A series may run a day ahead of a curve or a day behind it. */
#pragma once

#include "daemon/math/distance.h"

typedef struct Curves Curves;

/* All start as the baseline, which must outlive them. */
Curves *curves_new(const double *baseline, size_t days, size_t count);
void curves_free(Curves *curves);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Curves, curves_free)

/* Estimates a curve from a cluster's pooled sessions by day. Threads may set different ones. */
void curves_set(Curves *curves, size_t index, const float *pooled);

/* The gain per session of counts that follow the curve exactly. */
double curves_strength(const Curves *curves, size_t index);

/* Series of counts are fitted side by side, this many for the price of one. */
constexpr int COHORT_SIZE = DISTANCE_PANEL;

typedef struct Cohort Cohort;

/* Copies from 1 to COHORT_SIZE series. */
Cohort *cohort_new(const float *const *series, size_t count, size_t days);
void cohort_free(Cohort *cohort);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cohort, cohort_free)

/* For each series of a cohort: its log-likelihood ratio under a curve and under the baseline. */
typedef double Gains[COHORT_SIZE];

constexpr int CURVES_AT_ONCE = DISTANCE_QUERIES;

/* Sets gains[i] for each of `count` curves from `first` on, which are at most CURVES_AT_ONCE.
 * Threads may call it at once. */
void curves_fit(const Curves *curves, size_t first, size_t count, const Cohort *cohort,
                Gains *gains);
