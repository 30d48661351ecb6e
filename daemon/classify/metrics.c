#include "daemon/classify/metrics.h"

#include <math.h>

#include "daemon/classify/learner.h"

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static void count_outcomes(const Dataset *data, const double *probabilities, Metrics *metrics)
{
    size_t width = data->class_count;
    double absolute = 0, squared = 0;
    for (size_t i = 0; i < data->example_count; i++) {
        const double *row = probabilities + i * width;
        size_t actual = data->examples[i].label;
        metrics->classes[actual].size++;
        metrics->confusion[actual * width + probabilities_best(row, width)]++;
        for (size_t label = 0; label < width; label++) {
            double miss = row[label] - (label == actual);
            absolute += fabs(miss);
            squared += miss * miss;
        }
    }
    metrics->mae = absolute / (double)(data->example_count * width);
    metrics->rmse = sqrt(squared / (double)(data->example_count * width));
}

static double times_predicted(const Dataset *data, const Metrics *metrics, size_t label)
{
    size_t count = 0;
    for (size_t actual = 0; actual < data->class_count; actual++)
        count += metrics->confusion[actual * data->class_count + label];
    return count;
}

static void measure_agreement(const Dataset *data, Metrics *metrics)
{
    double total = data->example_count, right = 0, by_chance = 0;
    for (size_t label = 0; label < data->class_count; label++) {
        right += metrics->confusion[label * data->class_count + label];
        by_chance += metrics->classes[label].size * times_predicted(data, metrics, label);
    }
    metrics->accuracy = right / total;
    metrics->kappa = ratio(right * total - by_chance, total * total - by_chance);
}

static void measure_decisions(const Dataset *data, Metrics *metrics, size_t label)
{
    double positives = metrics->classes[label].size, negatives = data->example_count - positives;
    double claimed = times_predicted(data, metrics, label);
    double right = metrics->confusion[label * data->class_count + label], wrong = claimed - right;
    double *measures = metrics->classes[label].measures;
    measures[MEASURE_TP_RATE] = measures[MEASURE_RECALL] = ratio(right, positives);
    measures[MEASURE_FP_RATE] = ratio(wrong, negatives);
    measures[MEASURE_PRECISION] = ratio(right, claimed);
    measures[MEASURE_F] = ratio(2 * right, positives + claimed);
    /* The paper misprints the denominator, which is the product of the four sums. */
    measures[MEASURE_MCC] =
        ratio(right * negatives - wrong * positives,
              sqrt(positives * negatives * claimed * (data->example_count - claimed)));
}

/* The likeliest first. An item is 1 for an example of the class, and otherwise 0. */
static Ranked *rank_examples(const Dataset *data, const double *probabilities, size_t label)
{
    Ranked *ranked = g_new(Ranked, data->example_count);
    for (size_t i = 0; i < data->example_count; i++)
        ranked[i] = (Ranked){-probabilities[i * data->class_count + label],
                             data->examples[i].label == label};
    ranking_sort(ranked, data->example_count);
    return ranked;
}

/* Keeps the first point in each of ROC_STEPS equal stretches of the curve. */
static void extend_curve(ClassMetrics *class, RocPoint point)
{
    RocPoint last = class->roc[class->roc_count - 1];
    double scale = ROC_STEPS / 2.0;
    if (floor((point.fp_rate + point.tp_rate) * scale) >
        floor((last.fp_rate + last.tp_rate) * scale))
        class->roc[class->roc_count++] = point;
}

/* Lowers the threshold past one probability at a time, so that equals count together. */
static void measure_ranking(const Ranked *ranked, size_t count, ClassMetrics *class)
{
    double positives = class->size, negatives = count - positives;
    double right = 0, wrong = 0, roc_area = 0, prc_area = 0;
    class->roc_count = 1;
    for (size_t next = 0; next < count;) {
        double threshold = ranked[next].value, gained = 0, lost = 0;
        do {
            gained += ranked[next].item;
            lost += !ranked[next].item;
        } while (++next < count && ranked[next].value == threshold);
        roc_area += lost * (right + gained / 2);
        right += gained;
        wrong += lost;
        prc_area += gained * right / (right + wrong);
        if (positives * negatives > 0)
            extend_curve(class, (RocPoint){wrong / negatives, right / positives});
    }
    extend_curve(class, (RocPoint){1, 1});
    class->measures[MEASURE_ROC_AREA] =
        positives * negatives > 0 ? roc_area / (positives * negatives) : 0.5;
    class->measures[MEASURE_PRC_AREA] = ratio(prc_area, positives);
}

Metrics *metrics_new(const Dataset *data, const double *probabilities)
{
    Metrics *metrics = g_new0(Metrics, 1);
    metrics->confusion = g_new0(size_t, data->class_count * data->class_count);
    metrics->classes = g_new0(ClassMetrics, data->class_count);
    count_outcomes(data, probabilities, metrics);
    measure_agreement(data, metrics);
    for (size_t label = 0; label < data->class_count; label++) {
        ClassMetrics *class = &metrics->classes[label];
        g_autofree Ranked *ranked = rank_examples(data, probabilities, label);
        measure_decisions(data, metrics, label);
        measure_ranking(ranked, data->example_count, class);
        for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
            metrics->weighted[measure] +=
                class->measures[measure] * class->size / data->example_count;
    }
    return metrics;
}

void metrics_free(Metrics *metrics)
{
    g_free(metrics->confusion);
    g_free(metrics->classes);
    g_free(metrics);
}
