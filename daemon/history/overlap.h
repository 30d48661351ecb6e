/* Decides, by evidence alone, which of a day's streams hold the same requests: a file and its copy
 * do, two servers' logs do not. docs/architecture.md states the rule. */
#pragma once

#include "daemon/history/day_hits.h"

typedef struct Overlap Overlap;

/* `streams` holds the day's DayStreams. NULL when no two of them share a second. */
Overlap *overlap_new(const GArray *streams);
void overlap_free(Overlap *overlap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overlap, overlap_free)

/* Weighs one visitor's hits, which are by second and then by position. */
void overlap_observe(Overlap *overlap, const SessionHit *hits, size_t count);

/* Call it once, after every visitor has been observed. */
void overlap_decide(Overlap *overlap);

/* A number for each stream, equal for streams that overlap at `second`: directly, or through
 * another that spans that second too. It lasts as long as `overlap`. */
const uint32_t *overlap_families(Overlap *overlap, uint32_t second);
