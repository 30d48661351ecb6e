#include "daemon/classify/discretise.h"

#include <math.h>

/* An attribute's distinct values. Row i of `below` counts, by class, the examples under the i-th
 * value, so that any interval's counts are the difference of two rows. */
typedef struct {
    size_t class_count;
    GArray *values; /* double, rising */
    GArray *below;  /* a row of uint32_t per value, and one for the end */
} Histogram;

/* The values from `first` up to, but not including, `end`. */
typedef struct {
    size_t first, end;
} Interval;

typedef struct {
    double size;
    double classes; /* how many occur */
    double bits;    /* to name the class of every example: size times entropy */
} Mixture;

static Histogram build_histogram(const Training *training, size_t attribute)
{
    const Dataset *data = training->data;
    const GArray *ascending = data->attributes[attribute].ascending;
    Histogram histogram = {
        .class_count = data->class_count,
        .values = g_array_new(false, false, sizeof(double)),
        .below = g_array_new(false, false, data->class_count * sizeof(uint32_t)),
    };
    g_autofree uint32_t *seen = g_new0(uint32_t, data->class_count);
    double previous = NAN;
    for (size_t i = 0; i < ascending->len; i++) {
        uint32_t pattern = g_array_index(ascending, uint32_t, i);
        if (training->weights[pattern] == 0)
            continue;
        double value = dataset_pattern(data, pattern)[attribute];
        if (value != previous) {
            g_array_append_val(histogram.values, value);
            g_array_append_vals(histogram.below, seen, 1);
        }
        previous = value;
        for (size_t label = 0; label < data->class_count; label++)
            seen[label] += training_counts(training, pattern)[label];
    }
    g_array_append_vals(histogram.below, seen, 1);
    return histogram;
}

static Mixture mixture_of(const Histogram *histogram, size_t first, size_t end)
{
    const uint32_t *below = (const uint32_t *)histogram->below->data;
    size_t width = histogram->class_count;
    Mixture mixture = {0};
    for (size_t label = 0; label < width; label++) {
        double count = below[end * width + label] - below[first * width + label];
        if (count == 0)
            continue;
        mixture.size += count;
        mixture.classes++;
        mixture.bits -= count * log2(count);
    }
    mixture.bits += mixture.size * log2(mixture.size);
    return mixture;
}

/* The minimum description length test. */
static bool cut_pays(Mixture whole, Mixture left, Mixture right)
{
    double cost = log2(whole.size - 1) + log2(pow(3, whole.classes) - 2) -
                  whole.classes * whole.bits / whole.size + left.classes * left.bits / left.size +
                  right.classes * right.bits / right.size;
    return whole.bits - left.bits - right.bits > cost;
}

/* The first value above the interval's best cut, or 0 when it is better left whole. */
static size_t find_cut(const Histogram *histogram, Interval interval)
{
    size_t best = 0;
    Mixture best_left = {.bits = INFINITY}, best_right = {0};
    for (size_t cut = interval.first + 1; cut < interval.end; cut++) {
        Mixture left = mixture_of(histogram, interval.first, cut);
        Mixture right = mixture_of(histogram, cut, interval.end);
        if (left.bits + right.bits < best_left.bits + best_right.bits) {
            best = cut;
            best_left = left;
            best_right = right;
        }
    }
    if (best == 0)
        return 0;
    Mixture whole = mixture_of(histogram, interval.first, interval.end);
    return cut_pays(whole, best_left, best_right) ? best : 0;
}

static void cut_interval(const Histogram *histogram, Interval interval, GArray *cuts)
{
    const double *values = (const double *)histogram->values->data;
    for (size_t cut; (cut = find_cut(histogram, interval)) != 0; interval.first = cut) {
        cut_interval(histogram, (Interval){interval.first, cut}, cuts);
        double halfway = values[cut - 1] / 2 + values[cut] / 2;
        g_array_append_val(cuts, halfway);
    }
}

GArray *discretise_cuts(const Training *training, size_t attribute)
{
    Histogram histogram = build_histogram(training, attribute);
    GArray *cuts = g_array_new(false, false, sizeof(double));
    cut_interval(&histogram, (Interval){0, histogram.values->len}, cuts);
    g_array_unref(histogram.values);
    g_array_unref(histogram.below);
    return cuts;
}

uint32_t discretise_interval(const GArray *cuts, double value)
{
    uint32_t interval = 0;
    while (interval < cuts->len && value > g_array_index(cuts, double, interval))
        interval++;
    return interval;
}
