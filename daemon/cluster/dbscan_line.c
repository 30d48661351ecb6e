#include "daemon/cluster/dbscan.h"

#include <math.h>
#include <stdlib.h>

/* Fractions such as 3/20 and 4/20 are 0.05 apart, whatever their rounding says. */
constexpr double ROUNDING_SLACK = 1e-12;

typedef struct {
    double value;
    uint32_t index;
    bool core;
} Mark;

static int compare_marks(const void *first, const void *second)
{
    const Mark *a = first, *b = second;
    return (a->value > b->value) - (a->value < b->value);
}

static void find_cores(Mark *marks, size_t count, double reach, size_t min_points)
{
    for (size_t i = 0, low = 0, high = 0; i < count; i++) {
        while (marks[i].value - marks[low].value > reach)
            low++;
        while (high < count && marks[high].value - marks[i].value <= reach)
            high++;
        marks[i].core = high - low >= min_points;
    }
}

/* Each point within reach of the last core point before it takes that point's label. */
static void label_upwards(const Mark *marks, size_t count, double reach, int32_t *labels,
                          double *gaps)
{
    const Mark *core = nullptr;
    for (size_t i = 0; i < count; i++) {
        gaps[i] = core ? marks[i].value - core->value : INFINITY;
        if (core && gaps[i] <= reach)
            labels[marks[i].index] = labels[core->index];
        else if (marks[i].core)
            labels[marks[i].index] = (int32_t)i;
        if (marks[i].core)
            core = &marks[i];
    }
}

/* A border point changes to the next core point after it, when that is the nearer. */
static void label_downwards(const Mark *marks, size_t count, double reach, int32_t *labels,
                            const double *gaps)
{
    const Mark *core = nullptr;
    for (size_t i = count; i-- > 0;) {
        if (marks[i].core)
            core = &marks[i];
        else if (core && core->value - marks[i].value <= reach &&
                 core->value - marks[i].value < gaps[i])
            labels[marks[i].index] = labels[core->index];
    }
}

Partition *dbscan_line(const double *values, size_t count, const Density *density)
{
    Partition *partition = partition_new(count);
    if (count == 0)
        return partition;
    g_autofree Mark *marks = g_new(Mark, count);
    for (size_t i = 0; i < count; i++)
        marks[i] = (Mark){.value = values[i], .index = (uint32_t)i};
    qsort(marks, count, sizeof *marks, compare_marks);

    double reach = density->epsilon + ROUNDING_SLACK;
    g_autofree double *gaps = g_new(double, count);
    find_cores(marks, count, reach, density->min_points);
    label_upwards(marks, count, reach, partition->labels, gaps);
    label_downwards(marks, count, reach, partition->labels, gaps);
    partition_renumber(partition);
    return partition;
}
