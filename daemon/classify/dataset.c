#include "daemon/classify/dataset.h"

#include <math.h>
#include <xxhash.h>

#include "daemon/math/parallel.h"

struct DatasetBuilder {
    Dataset *data;
    GArray *examples;
    GArray *values;
    GHashTable *patterns; /* GBytes of values, to the pattern's number */
};

static guint hash_values(gconstpointer values)
{
    gsize size;
    const void *bytes = g_bytes_get_data((GBytes *)values, &size);
    return (guint)XXH3_64bits(bytes, size);
}

DatasetBuilder *dataset_builder_new(const uint32_t *value_counts, size_t attribute_count,
                                    size_t class_count)
{
    Dataset *data = g_new0(Dataset, 1);
    data->attributes = g_new0(Attribute, attribute_count);
    data->attribute_count = attribute_count;
    data->class_count = class_count;
    for (size_t i = 0; i < attribute_count; i++)
        data->attributes[i].value_count = value_counts[i];

    DatasetBuilder *builder = g_new(DatasetBuilder, 1);
    *builder = (DatasetBuilder){
        .data = data,
        .examples = g_array_new(false, false, sizeof(Example)),
        .values = g_array_new(false, false, sizeof(double)),
        .patterns = g_hash_table_new_full(hash_values, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                          nullptr),
    };
    return builder;
}

static uint32_t intern_pattern(DatasetBuilder *builder, const double *values)
{
    Dataset *data = builder->data;
    g_autoptr(GBytes) key = g_bytes_new(values, data->attribute_count * sizeof *values);
    gpointer known;
    if (g_hash_table_lookup_extended(builder->patterns, key, nullptr, &known))
        return GPOINTER_TO_UINT(known);
    g_hash_table_insert(builder->patterns, g_steal_pointer(&key),
                        GSIZE_TO_POINTER(data->pattern_count));
    g_array_append_vals(builder->values, values, data->attribute_count);
    return data->pattern_count++;
}

void dataset_builder_add(DatasetBuilder *builder, const double *values, uint32_t label,
                         uint64_t group)
{
    Example example = {.group = group, .pattern = intern_pattern(builder, values), .label = label};
    g_array_append_val(builder->examples, example);
}

static void sort_attribute(size_t attribute, [[maybe_unused]] unsigned worker, void *context)
{
    Dataset *data = context;
    if (data->attributes[attribute].value_count > 0)
        return;
    Ranked *ascending = g_new(Ranked, data->pattern_count);
    size_t count = 0;
    for (uint32_t pattern = 0; pattern < data->pattern_count; pattern++) {
        ascending[count] = (Ranked){dataset_pattern(data, pattern)[attribute], pattern};
        count += !isnan(ascending[count].value);
    }
    ranking_sort(ascending, count);
    data->attributes[attribute] = (Attribute){.ascending = ascending, .known_count = count};
}

Dataset *dataset_builder_finish(DatasetBuilder *builder)
{
    Dataset *data = builder->data;
    data->example_count = builder->examples->len;
    data->examples = (Example *)g_array_free(builder->examples, false);
    data->values = (double *)g_array_free(builder->values, false);
    g_hash_table_unref(builder->patterns);
    g_free(builder);
    parallel_for(data->attribute_count, sort_attribute, data);
    return data;
}

Dataset *dataset_subset(const Dataset *data, const uint32_t *examples, size_t count)
{
    g_autofree uint32_t *value_counts = g_new(uint32_t, data->attribute_count);
    for (size_t i = 0; i < data->attribute_count; i++)
        value_counts[i] = data->attributes[i].value_count;
    DatasetBuilder *builder =
        dataset_builder_new(value_counts, data->attribute_count, data->class_count);
    for (size_t i = 0; i < count; i++) {
        const Example *example = &data->examples[examples[i]];
        dataset_builder_add(builder, dataset_pattern(data, example->pattern), example->label,
                            example->group);
    }
    return dataset_builder_finish(builder);
}

void dataset_free(Dataset *data)
{
    for (size_t i = 0; i < data->attribute_count; i++)
        g_free(data->attributes[i].ascending);
    g_free(data->attributes);
    g_free(data->examples);
    g_free(data->values);
    g_free(data);
}
