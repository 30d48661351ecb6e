/* Combines what several learners predicted for one example. */
#pragma once

#include <stddef.h>

#include "daemon/classify/options.h"

/* Adds a member's probabilities to `tally`, which starts at zero and is normalised at the end. */
void vote_cast(VoteRule rule, const double *probabilities, size_t class_count, double *tally);
