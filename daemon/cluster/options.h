/* The settings of a clustering run. */
#pragma once

#include <stdint.h>

typedef enum {
    CLUSTER_METHOD_TREND,
    CLUSTER_METHOD_PAPER,
} ClusterMethod;

typedef enum {
    PERIOD_DAY,
    PERIOD_WEEK,
    PERIOD_MONTH,
} Period;

typedef struct {
    int64_t method;    /* a ClusterMethod */
    double epsilon;    /* the DBSCAN radius; 0 leaves it to the method */
    int64_t smoothing; /* k, the moving average's length; 0 leaves it to the method */
    int64_t min_points;
    double beta;    /* the intra similarity that a cluster subtree needs */
    int64_t period; /* a Period: how much time one step of the history covers */
} ClusterOptions;

/* Indexed by ClusterMethod, and ended by nullptr. */
extern const char *const cluster_method_names[];

/* The same for Period. */
extern const char *const cluster_period_names[];
