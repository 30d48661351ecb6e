/* One day's support count of every tracked path, by slot. */
#pragma once

#include <glib.h>
#include <stdint.h>

GBytes *counts_encode(const uint32_t *counts, size_t path_count);

/* These take nullptr or too few slots as damage. */

/* Sets the counts of the first `path_count` slots. */
bool counts_decode(GBytes *data, size_t path_count, uint32_t *counts, GError **error);

/* Sets a count for each of `slots`, and unpacks little else. */
bool counts_pick(GBytes *data, const size_t *slots, size_t slot_count, uint32_t *counts,
                 GError **error);
