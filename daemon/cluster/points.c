#include "daemon/cluster/points.h"

#include <string.h>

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

Points *points_select(const Points *points, const uint32_t *indexes, size_t count)
{
    Points *selected = points_new(count, points->width);
    for (size_t i = 0; i < count; i++)
        memcpy(points_row(selected, i), points_row(points, indexes[i]),
               points->width * sizeof(float));
    return selected;
}
