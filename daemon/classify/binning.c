#include "daemon/classify/binning.h"

constexpr int NUMERIC_BINS = 64;
constexpr int NOMINAL_BINS = 255;

/* A bin per value when they are few, and otherwise bins of about equal weight. */
static Binning bin_numbers(const Training *training, const Levels *levels)
{
    Binning binning = {.bin_count = 2, .edges = g_new(double, NUMERIC_BINS)};
    size_t filled = 0;
    for (size_t level = 0; level + 1 < levels->count; level++) {
        filled += levels_size(levels, level, training->data->class_count);
        if (levels->count > NUMERIC_BINS && filled * NUMERIC_BINS < training->size)
            continue;
        binning.edges[binning.bin_count++ - 2] =
            levels->values[level] / 2 + levels->values[level + 1] / 2;
        filled = 0;
    }
    return binning;
}

static Binning bin_names(const Training *training, const Levels *levels)
{
    Binning binning = {.bin_count = 1, .named = g_new0(uint8_t, levels->count)};
    for (size_t level = 0; level < levels->count; level++) {
        size_t size = levels_size(levels, level, training->data->class_count);
        if (levels->count > NOMINAL_BINS ? size * NOMINAL_BINS >= training->size : size > 0)
            binning.named[level] = binning.bin_count++;
    }
    return binning;
}

Binning binning_fit(const Training *training, size_t attribute)
{
    const Levels *levels = &training->levels[attribute];
    Binning binning = levels->values ? bin_numbers(training, levels) : bin_names(training, levels);
    binning.attribute = attribute;
    return binning;
}

void binning_clear(Binning *binning)
{
    g_free(binning->edges);
    g_free(binning->named);
}

uint8_t binning_find(const Binning *binning, double value)
{
    if (isnan(value))
        return 0;
    if (binning->named)
        return binning->named[(size_t)value];
    return 1 + levels_below(binning->edges, binning->bin_count - 2, value);
}

uint32_t binning_apply(const Binning *binning, const Training *training, uint8_t *bins)
{
    const Levels *levels = &training->levels[binning->attribute];
    g_autofree uint8_t *by_level = g_new(uint8_t, levels->count + 1);
    uint32_t sizes[UINT8_MAX + 1] = {}, fullest = 0;
    for (size_t level = 0; level <= levels->count; level++) {
        uint8_t bin = by_level[level] = binning_find(binning, levels_value(levels, level));
        sizes[bin] += levels_size(levels, level, training->data->class_count);
        fullest = MAX(fullest, sizes[bin]);
    }
    for (size_t pattern = 0; pattern < training->data->pattern_count; pattern++)
        bins[pattern] = by_level[levels->indices[pattern]];
    return fullest;
}
