/* Labelled examples. Those with equal values share one pattern, so that a learner's work grows
 * with the distinct patterns and not with the examples. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdint.h>

typedef struct {
    uint64_t group; /* examples of one group are never parted by a fold */
    uint32_t pattern;
    uint32_t label; /* which class */
} Example;

/* A value is a number, the index of a nominal value, or NaN when it is missing. */
typedef struct {
    uint32_t value_count; /* of a nominal attribute; 0 for a numeric one */
    GArray *ascending;    /* numeric only: the uint32_t patterns that have a value, by that value */
} Attribute;

/* Read-only once built, so threads may share it. */
typedef struct {
    Attribute *attributes;
    size_t attribute_count;
    size_t class_count;
    Example *examples;
    size_t example_count;
    double *values; /* see dataset_pattern */
    size_t pattern_count;
} Dataset;

typedef struct DatasetBuilder DatasetBuilder;

/* `value_counts` has an Attribute.value_count for each of at least one attribute. */
DatasetBuilder *dataset_builder_new(const uint32_t *value_counts, size_t attribute_count,
                                    size_t class_count);
void dataset_builder_add(DatasetBuilder *builder, const double *values, uint32_t label,
                         uint64_t group);

/* Frees the builder. */
Dataset *dataset_builder_finish(DatasetBuilder *builder);

/* A new data set of the examples with these numbers. */
Dataset *dataset_subset(const Dataset *data, const uint32_t *examples, size_t count);

void dataset_free(Dataset *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dataset, dataset_free)

static inline const double *dataset_pattern(const Dataset *data, size_t pattern)
{
    return data->values + pattern * data->attribute_count;
}

/* The examples that a learner may see, as weights on the patterns. */
typedef struct {
    const Dataset *data;
    const atomic_bool *stop; /* once it is set, a learner may return a poor model early */
    uint32_t size;
    uint32_t *class_sizes;
    uint32_t *weights; /* per pattern; 0 for one that the learner must not look at */
    uint32_t *counts;  /* see training_counts */
} Training;

/* A stop flag may be nullptr, and is never cleared while work goes on. */
static inline bool is_stopped(const atomic_bool *stop)
{
    return stop && *stop;
}

Training *training_new(const Dataset *data, const atomic_bool *stop);
void training_add(Training *training, const Example *example);
void training_free(Training *training);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Training, training_free)

/* A pattern's weight, by class. */
static inline const uint32_t *training_counts(const Training *training, size_t pattern)
{
    return training->counts + pattern * training->data->class_count;
}
