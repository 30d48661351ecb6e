#include "daemon/classify/discretise.h"

#include <math.h>

/* An attribute's distinct values. Row i of `below` counts, by class, the examples under the i-th
 * value, so that any interval's counts are the difference of two rows. */
typedef struct {
    size_t class_count;
    const double *values;
    const uint32_t *below; /* a row per value, and one for the end */
    const double *bits;    /* as in a Training */
} Histogram;

/* The values from `first` up to, but not including, `end`. */
typedef struct {
    size_t first, end;
} Interval;

typedef struct {
    uint32_t size;
    uint32_t classes; /* how many occur */
    double bits;      /* to name the class of every example: size times entropy */
} Mixture;

static Mixture mixture_of(const Histogram *histogram, size_t first, size_t end)
{
    const uint32_t *below = histogram->below;
    size_t width = histogram->class_count;
    Mixture mixture = {};
    for (size_t label = 0; label < width; label++) {
        uint32_t count = below[end * width + label] - below[first * width + label];
        mixture.size += count;
        mixture.classes += count > 0;
        mixture.bits -= histogram->bits[count];
    }
    mixture.bits += histogram->bits[mixture.size];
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
    Mixture best_left = {.bits = INFINITY}, best_right = {};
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
    const double *values = histogram->values;
    for (size_t cut; (cut = find_cut(histogram, interval)) != 0; interval.first = cut) {
        cut_interval(histogram, (Interval){interval.first, cut}, cuts);
        double halfway = values[cut - 1] / 2 + values[cut] / 2;
        g_array_append_val(cuts, halfway);
    }
}

GArray *discretise_cuts(const Training *training, size_t attribute)
{
    size_t width = training->data->class_count;
    const Levels *levels = &training->levels[attribute];
    g_autofree uint32_t *below = g_new0(uint32_t, (levels->count + 1) * width);
    for (size_t cell = 0; cell < levels->count * width; cell++)
        below[cell + width] = below[cell] + levels->sizes[cell];
    GArray *cuts = g_array_new(false, false, sizeof(double));
    cut_interval(&(Histogram){width, levels->values, below, training->bits},
                 (Interval){0, levels->count}, cuts);
    return cuts;
}

uint32_t discretise_interval(const GArray *cuts, double value)
{
    return levels_below((const double *)cuts->data, cuts->len, value);
}
