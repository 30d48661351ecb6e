/* The curves of a set of clusters, and how much better than the baseline each explains a series of
 * counts. A series may run a day ahead of a curve or a day behind it. */
#pragma once

#include <glib.h>

typedef struct Curves Curves;

/* All start as the baseline, which must outlive them. */
Curves *curves_new(const double *baseline, size_t days, size_t count);
void curves_free(Curves *curves);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Curves, curves_free)

/* Estimates a curve from a cluster's pooled sessions by day. */
void curves_set(Curves *curves, size_t index, const float *pooled);

/* The gain per session of counts that follow the curve exactly. */
double curves_strength(const Curves *curves, size_t index);

/* Sets gains[i], for each of `count` curves from `first` on, to the log-likelihood ratio of
 * `counts` under that curve and under the baseline. Threads may call it at once. */
void curves_fit(const Curves *curves, const float *counts, size_t first, size_t count,
                double *gains);
