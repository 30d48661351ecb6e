#include "daemon/classify/levels.h"

#include <math.h>

static void index_numbers(Levels *levels, const Training *training, size_t attribute)
{
    const GArray *ascending = training->data->attributes[attribute].ascending;
    levels->values = g_new(double, ascending->len + 1);
    for (size_t i = 0; i < ascending->len; i++) {
        uint32_t pattern = g_array_index(ascending, uint32_t, i);
        if (training->weights[pattern] == 0)
            continue;
        double value = dataset_pattern(training->data, pattern)[attribute];
        if (levels->count == 0 || value != levels->values[levels->count - 1])
            levels->values[levels->count++] = value;
        levels->indices[pattern] = levels->count - 1;
    }
}

static void index_names(Levels *levels, const Training *training, size_t attribute)
{
    for (size_t pattern = 0; pattern < training->data->pattern_count; pattern++) {
        double value = dataset_pattern(training->data, pattern)[attribute];
        if (training->weights[pattern] > 0 && !isnan(value))
            levels->indices[pattern] = (uint32_t)value;
    }
}

Levels *levels_new(const Training *training, size_t attribute)
{
    const Dataset *data = training->data;
    Levels *levels = g_new(Levels, 1);
    *levels = (Levels){
        .count = data->attributes[attribute].value_count,
        .indices = g_new(uint32_t, data->pattern_count),
    };
    for (size_t pattern = 0; pattern < data->pattern_count; pattern++)
        levels->indices[pattern] = LEVEL_MISSING;
    if (levels->count == 0)
        index_numbers(levels, training, attribute);
    else
        index_names(levels, training, attribute);

    levels->sizes = g_new0(uint32_t, levels->count * data->class_count);
    for (size_t pattern = 0; pattern < data->pattern_count; pattern++) {
        uint32_t level = levels->indices[pattern];
        for (size_t label = 0; level != LEVEL_MISSING && label < data->class_count; label++)
            levels->sizes[level * data->class_count + label] +=
                training_counts(training, pattern)[label];
    }
    return levels;
}

void levels_free(Levels *levels)
{
    g_free(levels->values);
    g_free(levels->sizes);
    g_free(levels->indices);
    g_free(levels);
}

size_t levels_below(const double *rising, size_t count, double value)
{
    if (count == 0)
        return 0;
    /* The steps depend on the count alone, so there is no branch to guess. */
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += (rising[low + count / 2 - 1] < value) * (count / 2);
    return low + (rising[low] < value);
}
