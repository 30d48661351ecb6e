/* How a path's support changes from period to period, after Zhao, Bhowmick and Gruenwald.
 * The support of period i is counts[i] / group_sizes[i], and no group is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Definition 3, omega: the share of steps on which the support changed. 0 with no step. */
double degree_of_dynamic(const uint32_t *counts, const uint32_t *group_sizes, size_t periods);

/* Definition 4, chi, for one step between two supports: from 0 to 1, and 0 when both are 0. */
double version_dynamic(double before, double after);
