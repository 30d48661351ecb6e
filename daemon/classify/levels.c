#include "daemon/classify/levels.h"

constexpr uint32_t UNSET = UINT32_MAX;

static void index_numbers(Levels *levels, const Attribute *attribute, const uint32_t *weights)
{
    double *values = levels->values = g_new(double, attribute->known_count + 1);
    double last = NAN;
    uint32_t count = 0;
    for (size_t i = 0; i < attribute->known_count; i++) {
        Ranked pattern = attribute->ascending[i];
        if (weights[pattern.item] == 0)
            continue;
        values[count] = pattern.value;
        count += pattern.value != last;
        last = pattern.value;
        levels->indices[pattern.item] = count - 1;
    }
    levels->count = count;
}

static void index_names(Levels *levels, const Dataset *data, size_t attribute,
                        const uint32_t *weights)
{
    for (size_t pattern = 0; pattern < data->pattern_count; pattern++) {
        double value = dataset_pattern(data, pattern)[attribute];
        if (weights[pattern] > 0 && !isnan(value))
            levels->indices[pattern] = (uint32_t)value;
    }
}

Levels levels_find(const Dataset *data, size_t attribute, const uint32_t *weights,
                   const GArray *cases)
{
    Levels levels = {
        .count = data->attributes[attribute].value_count,
        .indices = g_new(uint32_t, data->pattern_count),
    };
    for (size_t pattern = 0; pattern < data->pattern_count; pattern++)
        levels.indices[pattern] = UNSET;
    if (levels.count == 0)
        index_numbers(&levels, &data->attributes[attribute], weights);
    else
        index_names(&levels, data, attribute, weights);
    for (size_t pattern = 0; pattern < data->pattern_count; pattern++)
        levels.indices[pattern] = MIN(levels.indices[pattern], levels.count);

    levels.sizes = g_new0(uint32_t, (levels.count + 1) * data->class_count);
    for (size_t i = 0; i < cases->len; i++) {
        Case item = g_array_index(cases, Case, i);
        levels.sizes[levels.indices[item.pattern] * data->class_count + item.label] +=
            (uint32_t)item.weight;
    }
    return levels;
}

void levels_clear(Levels *levels)
{
    g_free(levels->values);
    g_free(levels->sizes);
    g_free(levels->indices);
}

uint32_t levels_size(const Levels *levels, size_t level, size_t class_count)
{
    uint32_t size = 0;
    for (size_t label = 0; label < class_count; label++)
        size += levels->sizes[level * class_count + label];
    return size;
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
