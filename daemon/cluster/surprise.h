/* How far a series of counts departs from a curve, beyond what chance explains. */
#pragma once

#include "daemon/cluster/clustering.h"

/* Even a steady page's demand varies by about 12% from day to day: this is its square. A count
 * with mean m has the variance m * (1 + DAILY_WOBBLE * m). */
constexpr double DAILY_WOBBLE = 0.015;

/* In nats: chance gives a surprise of s or more about once in e^s tries. It looks at stretches of
 * 1, 2, 4 ... days and at weekends, so that neither a slow slope nor one odd day is lost among the
 * others. `shares` has the curve's share of each day. */
double surprise_of(const ClusterInput *input, const float *counts, const double *shares,
                   double wobble);

/* The log-likelihood that the counts would gain from following their true curve and not `shares`.
 * It is near 0, and may be below, when that is their true curve. */
double surprise_excess(const float *counts, const double *shares, size_t days);
