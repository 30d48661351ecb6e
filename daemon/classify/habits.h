/* How often some sessions do each thing that the `bot` target's features have a phrase for. */
#pragma once

#include <jansson.h>

#include "daemon/classify/features.h"

typedef struct {
    uint64_t sessions;
    uint64_t counts[FEATURE_COUNT][FEATURE_PHRASES];
} Habits;

/* `values` is a session's row for the `bot` target. */
void habits_add(Habits *habits, const double *values);

/* A new array of phrases with figures: what most sets `habits` apart from `people`. */
json_t *habits_contrast(const Habits *habits, const Habits *people);
