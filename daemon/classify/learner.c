#include "daemon/classify/learner.h"

#include <math.h>

void probabilities_normalise(double *scores, size_t class_count)
{
    double total = 0;
    for (size_t label = 0; label < class_count; label++)
        total += scores[label];
    for (size_t label = 0; label < class_count; label++)
        scores[label] /= total;
}

void probabilities_from_logs(double *scores, size_t class_count)
{
    double largest = scores[probabilities_best(scores, class_count)];
    for (size_t label = 0; label < class_count; label++)
        scores[label] = exp(scores[label] - largest);
    probabilities_normalise(scores, class_count);
}

size_t probabilities_best(const double *probabilities, size_t class_count)
{
    size_t best = 0;
    for (size_t label = 1; label < class_count; label++)
        if (probabilities[label] > probabilities[best])
            best = label;
    return best;
}
