/* Joins what several streams say about one visitor. */
#pragma once

#include "daemon/history/overlap.h"

/* Takes one visitor's hits, by second and then by position. Drops those that an overlapping stream
 * also holds, orders each second the same way whichever stream was read first, and returns how
 * many are left. */
size_t merge_streams(const Overlap *overlap, const DayHits *day, SessionHit *hits, size_t count);
