/* dbscan COUNT WIDTH EPSILON MIN_POINTS: reads float32 rows from standard input, and prints as JSON
 * what DBSCAN makes of them, of their first column alone, and what a merge at 2 EPSILON then does.
 */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#include "daemon/cluster/refine.h"

static json_t *labels_of(const Partition *partition)
{
    json_t *labels = json_array();
    for (size_t i = 0; i < partition->count; i++)
        json_array_append_new(labels, json_integer(partition->labels[i]));
    return labels;
}

static void add_line(json_t *result, const Points *points, const Density *density)
{
    g_autofree double *values = g_new(double, points->count);
    for (size_t i = 0; i < points->count; i++)
        values[i] = points_row(points, i)[0];
    g_autoptr(Partition) partition = dbscan_line(values, points->count, density);
    json_object_set_new(result, "line", labels_of(partition));
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    g_autoptr(Points) points =
        points_new(strtoul(argv[1], nullptr, 10), strtoul(argv[2], nullptr, 10));
    Density density = {strtod(argv[3], nullptr), strtoul(argv[4], nullptr, 10), nullptr};
    if (fread(points->rows, points->width * sizeof(float), points->count, stdin) != points->count)
        return 1;

    g_autofree bool *core = g_new(bool, points->count);
    g_autoptr(Partition) partition = dbscan(points, &density, core);
    json_t *cores = json_array();
    for (size_t i = 0; i < points->count; i++)
        if (core[i])
            json_array_append_new(cores, json_integer((json_int_t)i));
    json_auto_t *result = json_pack("{so so}", "labels", labels_of(partition), "core", cores);
    add_line(result, points, &density);
    refine_merge(points, 2 * density.epsilon, partition);
    json_object_set_new(result, "merged", labels_of(partition));
    return json_dumpf(result, stdout, JSON_COMPACT) != 0;
}
