/* Counts any number of distinct hashes, roughly, in 16 MB. A day with millions of distinct URLs
 * cannot keep a name for each; this tells when that is so, and which are rare enough to share one.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

constexpr int CENSUS_CROWD = 1000000;

typedef struct Census Census;

Census *census_new();
void census_free(Census *census);

void census_add(Census *census, uint64_t hash, uint32_t count);

/* Call it after the last hash. Tells whether there were more than CENSUS_CROWD distinct ones. */
bool census_finish(Census *census);

/* False for all unless there was a crowd. */
bool census_is_rare(const Census *census, uint64_t hash);
