/* The clusters that each leader might join, as fitting it in its turn would find them. Few leaders
 * change a curve, so the fits are made ahead, on all cores and a batch of leaders at a time, and
 * those of a curve that stays the same serve the next pass too. */
#pragma once

#include "daemon/cluster/pools.h"

/* In nats: a gain may fall short of what is needed by this much. */
constexpr int GAIN_NOISE = 2;

/* Whether a leader has enough of a cluster's `total` sessions to move its curve. */
bool shapes_curve(const Leader *leader, double total);

/* How well a cluster's curve explains a leader. */
typedef struct {
    size_t cluster;
    Roster roster; /* that the curve rests on */
    double gain;
    double strength; /* the curve's */
} Fit;

typedef struct Fits Fits;

/* The pools must outlive it. */
Fits *fits_new(const Pools *pools);
void fits_free(Fits *fits);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fits, fits_free)

/* The pools are gathered. `tried` tells for each leader whether this pass will take it. */
void fits_start_pass(Fits *fits, const bool *tried);

/* The Fits of the curves that the leader is in step with, valid until the next call. It is never
 * scored against a curve that it shapes. Each tried leader is taken once, in order, while it is
 * still in its cluster. */
const GArray *fits_take(Fits *fits, size_t leader);

/* To be called after a cluster's curve has been set. */
void fits_renew(Fits *fits, size_t cluster);
