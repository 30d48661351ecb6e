/* Squared Euclidean distances between blocks of rows, for clustering.
 *
 * A pair's terms are always added in column order. So equal rows give exactly 0, and a distance
 * depends neither on which row is the query nor on where either sits in its block. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* A table is measured against in ranges that start at a multiple of this. */
constexpr int DISTANCE_PANEL = 32;

/* This many queries are measured for the price of one. */
constexpr int DISTANCE_QUERIES = 4;

/* Slowest first. */
typedef enum {
    DISTANCE_PORTABLE,
    DISTANCE_AVX2,
    DISTANCE_AVX512,
} DistanceKernel;

/* The fastest that this processor runs. It also runs those before it. */
DistanceKernel distance_best_kernel();

/* A copy of some rows, laid out for the kernel. Threads may measure against it at once. */
typedef struct DistanceTable DistanceTable;

/* `rows` holds `count` rows of `width` finite values, one after another. */
DistanceTable *distance_table_new(const float *rows, size_t count, size_t width,
                                  DistanceKernel kernel);
void distance_table_free(DistanceTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DistanceTable, distance_table_free)

/* Replaces a row. */
void distance_table_set(DistanceTable *table, size_t index, const float *row);

/* Sets squared[q * count + r] for each of the `queries` (rows of the table's width) and each table
 * row `first` + r. `first` is a multiple of DISTANCE_PANEL.
 *
 * A sum only grows, so it is given up once it has passed `limit`: a result above `limit` is only a
 * lower bound. Pass INFINITY to have them all in full. After false, none is within `limit`. */
bool distance_block(const DistanceTable *table, size_t first, size_t count, const float *queries,
                    size_t query_count, float limit, float *squared);

/* The same for at most one panel's rows, but sets bit r of within[q] when that pair is within
 * `limit`. */
bool distance_within(const DistanceTable *table, size_t first, size_t count, const float *queries,
                     size_t query_count, float limit, uint32_t *within);
