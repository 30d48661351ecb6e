#include "daemon/math/dynamic.h"

#include <math.h>

double degree_of_dynamic(const uint32_t *counts, const uint32_t *group_sizes, size_t periods)
{
    if (periods < 2)
        return 0;
    size_t changes = 0;
    /* Cross-multiplied, so that rounding cannot make or hide a change. */
    for (size_t i = 1; i < periods; i++)
        changes +=
            (uint64_t)counts[i - 1] * group_sizes[i] != (uint64_t)counts[i] * group_sizes[i - 1];
    return (double)changes / (double)(periods - 1);
}

double version_dynamic(double before, double after)
{
    double larger = before > after ? before : after;
    return larger > 0 ? fabs(before - after) / larger : 0;
}
