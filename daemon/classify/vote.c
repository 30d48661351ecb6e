#include "daemon/classify/vote.h"

#include "daemon/classify/learner.h"

/* Two members often tie. Their probabilities then decide, but never outweigh a whole vote. */
constexpr double TIE_BREAK = 1e-3;

void vote_cast(VoteRule rule, const double *probabilities, size_t class_count, double *tally)
{
    for (size_t label = 0; label < class_count; label++)
        tally[label] += probabilities[label] * (rule == VOTE_MAJORITY ? TIE_BREAK : 1);
    if (rule == VOTE_MAJORITY)
        tally[probabilities_best(probabilities, class_count)]++;
}
