/* How good a model's predictions are, in the measures of Elhebir and Abraham, section III.C.
 * A ratio of nothing to nothing is 0, and a ROC area without both kinds of example is a half. */
#pragma once

#include "daemon/classify/dataset.h"

/* A ROC curve is thinned to at most this many steps. Its area is that of the whole curve. */
constexpr int ROC_STEPS = 100;

typedef enum {
    MEASURE_TP_RATE,
    MEASURE_FP_RATE,
    MEASURE_PRECISION,
    MEASURE_RECALL,
    MEASURE_F,
    MEASURE_MCC,
    MEASURE_ROC_AREA,
    MEASURE_PRC_AREA,
    MEASURE_COUNT,
} Measure;

typedef struct {
    double fp_rate, tp_rate;
} RocPoint;

/* One class against all others. */
typedef struct {
    size_t size;
    double measures[MEASURE_COUNT];
    RocPoint roc[ROC_STEPS + 1]; /* from (0, 0) to (1, 1) */
    size_t roc_count;
} ClassMetrics;

typedef struct {
    double accuracy, kappa, mae, rmse;
    double weighted[MEASURE_COUNT]; /* by the sizes of the classes */
    size_t *confusion;              /* [actual * class_count + predicted] */
    ClassMetrics *classes;
} Metrics;

/* `probabilities` has a row for each of at least one example, with a column for each class. */
Metrics *metrics_new(const Dataset *data, const double *probabilities);
void metrics_free(Metrics *metrics);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Metrics, metrics_free)
