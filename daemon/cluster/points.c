#include "daemon/cluster/points.h"

#include <string.h>

#include "daemon/math/parallel.h"

constexpr int ROWS_PER_TASK = 256;
constexpr int COPIES_PER_TASK = 4096;

Points *points_new(size_t count, size_t width)
{
    Points *points = g_new(Points, 1);
    *points = (Points){g_malloc0_n(count, width * sizeof(float)), count, width};
    return points;
}

void points_free(Points *points)
{
    if (!points)
        return;
    g_free(points->rows);
    g_free(points);
}

typedef struct {
    Points *points;
    size_t room;
    RowMaker *make;
    const void *context;
} Making;

static void make_row(size_t index, unsigned, void *context)
{
    const Making *making = context;
    g_autofree double *values = g_new(double, making->room);
    making->make(index, values, making->context);
    float *row = points_row(making->points, index);
    for (size_t i = 0; i < making->points->width; i++)
        row[i] = (float)values[i];
}

Points *points_make(size_t count, size_t width, size_t room, RowMaker *make, const void *context)
{
    Points *points = points_new(count, width);
    parallel_for_small(count, ROWS_PER_TASK, make_row, &(Making){points, room, make, context});
    return points;
}

typedef struct {
    const Points *points;
    const uint32_t *indexes;
    Points *selected;
} Selection;

static void select_row(size_t index, unsigned, void *context)
{
    const Selection *selection = context;
    memcpy(points_row(selection->selected, index),
           points_row(selection->points, selection->indexes[index]),
           selection->points->width * sizeof(float));
}

Points *points_select(const Points *points, const uint32_t *indexes, size_t count)
{
    Points *selected = points_new(count, points->width);
    parallel_for_small(count, COPIES_PER_TASK, select_row, &(Selection){points, indexes, selected});
    return selected;
}
