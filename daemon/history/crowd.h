/* Tells whether visitors all come from a few networks, as they seem to behind a proxy or a CDN.
 * A CDN has hundreds of /24s, so networks count by their /16, or by their /32 in IPv6. */
#pragma once

#include "store/address.h"
#include "store/tally.h"

/* The columns of the tallies below. */
enum {
    CROWD_VISITORS,
    CROWD_PAGE_VIEWS,
    CROWD_WIDTH,
};

void crowd_add(Tally *tally, Network network, uint64_t visitors, uint64_t page_views);

/* Sums all but the busiest networks in one row, so that a stored tally stays small. */
void crowd_trim(Tally *tally);

/* Whether there is enough traffic for a few networks to mean more than a few people. */
bool crowd_can_be_judged(const Tally *tally);

/* A sentence with the remedy, or nullptr when nothing is amiss. The caller frees it. */
char *crowd_warning(const Tally *tally);
