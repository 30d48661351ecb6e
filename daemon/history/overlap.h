/* Decides, by evidence alone, which of a day's streams hold the same requests: a file and its copy
 * do, two servers' logs do not. docs/history.md states the rule. */
#pragma once

#include "daemon/history/day_hits.h"

typedef struct Overlap Overlap;

/* `streams` holds the day's DayStreams. nullptr when no two of them share a second. */
Overlap *overlap_new(const GArray *streams);
void overlap_free(Overlap *overlap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Overlap, overlap_free)

/* Weighs one visitor's hits, which are by second and then by position. */
void overlap_observe(Overlap *overlap, const SessionHit *hits, size_t count);

/* Call it once, after every visitor has been observed. */
void overlap_decide(Overlap *overlap);

bool overlap_between(const Overlap *overlap, uint32_t a, uint32_t b);

/* How many streams overlap this one. */
uint32_t overlap_partners(const Overlap *overlap, uint32_t stream);
