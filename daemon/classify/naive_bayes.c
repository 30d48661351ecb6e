/* Weka's NaiveBayes: Laplace counts for nominal values, and for numbers a Gaussian per class. A
 * missing value is left out. */
#include <math.h>

#include "daemon/classify/learner.h"

/* For an attribute with fewer than two distinct numbers. */
constexpr double DEFAULT_PRECISION = 0.01;

/* No single attribute rules a class out. */
constexpr double LEAST_LIKELIHOOD = 1e-75;

typedef struct {
    double mean, deviation;
} Gaussian;

typedef struct {
    double *log_shares;  /* nominal: at [value * class_count + class] */
    Gaussian *gaussians; /* numeric: one per class */
    double precision;    /* numeric: the mean gap between neighbouring values */
} Estimator;

typedef struct {
    size_t class_count, attribute_count;
    double *log_priors;
    Estimator *estimators;
} NaiveBayes;

/* Laplace's estimate of one distribution, whose `count` cells are `stride` apart. */
static void estimate_shares(const uint32_t *sizes, size_t count, size_t stride, double *log_shares)
{
    double total = count;
    for (size_t i = 0; i < count; i++)
        total += sizes[i * stride];
    for (size_t i = 0; i < count; i++)
        log_shares[i * stride] = log((sizes[i * stride] + 1.0) / total);
}

static double round_to(double value, double precision)
{
    return rint(value / precision) * precision;
}

static Gaussian fit_gaussian(const Levels *levels, size_t label, size_t class_count,
                             double precision)
{
    double total = 0, mean = 0, squares = 0;
    for (size_t level = 0; level < levels->count; level++) {
        double size = levels->sizes[level * class_count + label];
        if (size == 0)
            continue;
        double value = round_to(levels->values[level], precision), gap = value - mean;
        total += size;
        mean += gap * (size / total);
        squares += size * gap * (value - mean);
    }
    /* A class with one value still spreads over one step, three deviations either way. */
    return (Gaussian){mean, fmax(sqrt(squares / MAX(total, 1)), precision / 6)};
}

/* Summed gap by gap as Weka does: the last bit decides how a value on a half step is rounded. */
static double mean_gap(const Levels *levels)
{
    double gaps = 0;
    for (size_t level = 1; level < levels->count; level++)
        gaps += levels->values[level] - levels->values[level - 1];
    return levels->count > 1 ? gaps / (levels->count - 1) : DEFAULT_PRECISION;
}

static Estimator fit_estimator(const Training *training, size_t attribute)
{
    size_t class_count = training->data->class_count;
    const Levels *levels = &training->levels[attribute];
    Estimator estimator = {};
    if (!levels->values) {
        estimator.log_shares = g_new(double, levels->count *class_count);
        for (size_t label = 0; label < class_count; label++)
            estimate_shares(levels->sizes + label, levels->count, class_count,
                            estimator.log_shares + label);
        return estimator;
    }
    estimator.precision = mean_gap(levels);
    estimator.gaussians = g_new(Gaussian, class_count);
    for (size_t label = 0; label < class_count; label++)
        estimator.gaussians[label] = fit_gaussian(levels, label, class_count, estimator.precision);
    return estimator;
}

static void *naive_bayes_train(const Training *training,
                               [[maybe_unused]] const ClassifyOptions *options)
{
    const Dataset *data = training->data;
    NaiveBayes *model = g_new(NaiveBayes, 1);
    *model = (NaiveBayes){
        .class_count = data->class_count,
        .attribute_count = data->attribute_count,
        .log_priors = g_new(double, data->class_count),
        .estimators = g_new(Estimator, data->attribute_count),
    };
    estimate_shares(training->class_sizes, data->class_count, 1, model->log_priors);
    for (size_t attribute = 0; attribute < data->attribute_count; attribute++)
        model->estimators[attribute] = fit_estimator(training, attribute);
    return model;
}

/* The Gaussian's mass within half a step of the rounded value. */
static double likelihood(Gaussian gaussian, double precision, double value)
{
    double distance = fabs(round_to(value, precision) - gaussian.mean);
    double scale = gaussian.deviation * G_SQRT2;
    double mass =
        (erfc((distance - precision / 2) / scale) - erfc((distance + precision / 2) / scale)) / 2;
    return fmax(mass, LEAST_LIKELIHOOD);
}

static void naive_bayes_predict(const void *trained, const double *values, double *probabilities)
{
    const NaiveBayes *model = trained;
    for (size_t label = 0; label < model->class_count; label++)
        probabilities[label] = model->log_priors[label];
    for (size_t attribute = 0; attribute < model->attribute_count; attribute++) {
        const Estimator *estimator = &model->estimators[attribute];
        double value = values[attribute];
        for (size_t label = 0; label < model->class_count && !isnan(value); label++)
            probabilities[label] +=
                estimator->gaussians
                    ? log(likelihood(estimator->gaussians[label], estimator->precision, value))
                    : estimator->log_shares[(size_t)value * model->class_count + label];
    }
    probabilities_from_logs(probabilities, model->class_count);
}

static void naive_bayes_free(void *trained)
{
    NaiveBayes *model = trained;
    for (size_t attribute = 0; attribute < model->attribute_count; attribute++) {
        g_free(model->estimators[attribute].log_shares);
        g_free(model->estimators[attribute].gaussians);
    }
    g_free(model->estimators);
    g_free(model->log_priors);
    g_free(model);
}

const Learner NAIVE_BAYES_LEARNER = {naive_bayes_train, naive_bayes_predict, naive_bayes_free};
