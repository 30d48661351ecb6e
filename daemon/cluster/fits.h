/* The clusters that each leader might join. They are found ahead, on all cores and for a batch of
 * leaders at a time, and are what fitting each leader in its turn would give. */
#pragma once

#include "daemon/cluster/pools.h"

/* In nats: a gain may fall short of what is needed by this much. */
constexpr int GAIN_NOISE = 2;

/* Whether a leader has enough of a cluster's `total` sessions to move its curve. */
bool shapes_curve(const Leader *leader, double total);

typedef struct Fits Fits;

/* `tried` tells for each leader whether it will be taken. Both must outlive the result. */
Fits *fits_new(Pools *pools, const bool *tried);
void fits_free(Fits *fits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fits, fits_free)

/* The Fits of the curves that the leader is in step with, valid until the next call. It is never
 * scored against a curve that it shapes. Each tried leader is taken once, in order, while it is
 * still in its cluster. */
const GArray *fits_take(Fits *fits, size_t leader);

/* To be called after a cluster's curve has been set. */
void fits_renew(Fits *fits, size_t cluster);
