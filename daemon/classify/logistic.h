/* Ridge logistic regression for any number of classes. An example has the same `width` inputs for
 * each class, at [class * width + input]. A class scores its own intercept plus a weighted sum of
 * its inputs, and all classes share the weights, so many classes need no more data than two. */
#pragma once

#include "daemon/classify/dataset.h"

/* `coefficients` holds the weights and then the intercepts. It comes in as the guess that the
 * ridge pulls towards, and leaves as the fit to `inputs`, which has those of each example. */
void logistic_fit(const Dataset *data, const double *inputs, size_t width, const atomic_bool *stop,
                  double *coefficients);

void logistic_predict(const double *coefficients, const double *inputs, size_t width,
                      size_t class_count, double *probabilities);
