/* Twins: hits of one visitor and one second that are equal in every stored field. */
#pragma once

#include <stddef.h>

#include "store/session.h"

/* Of one visitor's hits in time order: how many at the start share a second. */
size_t twins_second_length(const SessionHit *hits, size_t count);

/* Puts twins side by side within one second's hits, each run in order of position. */
void twins_sort(SessionHit *hits, size_t count);

/* After twins_sort: how many hits at the start are twins. */
size_t twins_length(const SessionHit *hits, size_t count);

/* How many hits at the start come from one stream. */
size_t twins_stream_length(const SessionHit *hits, size_t count);
