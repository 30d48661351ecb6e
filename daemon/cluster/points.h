/* Signatures: one row of numbers for each path, compared by Euclidean distance. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    float *rows;
    size_t count;
    size_t width; /* above 0 */
} Points;

/* All zeros. */
Points *points_new(size_t count, size_t width);
void points_free(Points *points);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Points, points_free)

/* Leaves the row's values at the start of `values`. */
typedef void RowMaker(size_t index, double *values, const void *context);

/* Rows that are made on all cores. `values` has room for `room` of them, at least `width`. */
Points *points_make(size_t count, size_t width, size_t room, RowMaker *make, const void *context);

/* A copy of the rows at `indexes`, in that order. */
Points *points_select(const Points *points, const uint32_t *indexes, size_t count);

static inline float *points_row(const Points *points, size_t index)
{
    return points->rows + index * points->width;
}
