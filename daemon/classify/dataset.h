/* Labelled examples. Those with equal values share one pattern, so that a learner's work grows
 * with the distinct patterns and not with the examples. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdint.h>

#include "daemon/classify/ranking.h"

typedef struct {
    uint64_t group; /* examples of one group are never parted by a fold */
    uint32_t pattern;
    uint32_t label; /* which class */
} Example;

/* A value is a number, the index of a nominal value, or NaN when it is missing. */
typedef struct {
    uint32_t value_count; /* of a nominal attribute; 0 for a numeric one */
    Ranked *ascending;    /* numeric only: the patterns that have a value, by that value */
    size_t known_count;   /* and how many those are */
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

/* A stop flag may be nullptr, and is never cleared while work goes on. */
static inline bool is_stopped(const atomic_bool *stop)
{
    return stop && *stop;
}
