/* A k-d tree that finds the points that may lie near a query. It works in single precision, so the
 * caller allows for rounding and measures each candidate again. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A point's first `numeric` coordinates lie from 0 to 1, though a query's need not, and differ by
 * their difference. The rest, up to `width`, are whole numbers that differ by 0 or 1. NaN is a
 * missing value, which is as far from any other as those bounds allow. Read-only, so threads may
 * share it. */
typedef struct PointTree PointTree;

/* `points` holds at least one point, and must outlive the tree. */
PointTree *point_tree_new(const double *points, size_t count, size_t numeric, size_t width);
void point_tree_free(PointTree *tree);

/* Is given a point's index, and returns the squared distance that is still of interest. */
typedef float PointVisitor(uint32_t point, void *context);

/* Visits, roughly nearest first, at least every point within the last distance returned. */
void point_tree_search(const PointTree *tree, const double *query, PointVisitor *visit,
                       void *context);
