/* Where sessions came from to reach a page, and where they went from it. */
#pragma once

#include "store/sequences.h"
#include "store/tally.h"

/* An entry or exit is counted for the page itself, and the others for its neighbour. */
typedef enum {
    DIRECTION_ENTRY,
    DIRECTION_PREVIOUS,
    DIRECTION_NEXT,
    DIRECTION_EXIT,
    DIRECTION_COUNT,
} Direction;

/* Adds a day to `sums`, which has a row by page and a column by Direction; a session adds to each
 * cell once at most. Returns the sessions that saw a page which fits `glob`. */
uint32_t transitions_count(const Sequences *day, const char *glob, Tally *sums);
