/* What a session's behaviour looks like to a learner. */
#pragma once

#include <stddef.h>

#include "store/session.h"

#define FEATURE_COUNT 14

/* What a feature can give away, as bits. A target lists those that its models must not see. */
typedef enum {
    REVEALS_TIME_OF_DAY = 1 << 0,
} Reveals;

typedef struct {
    const char *name;
    double (*measure)(const Session *session); /* NaN when the session does not tell */
    uint32_t value_count;                      /* of a nominal feature; 0 for a numeric one */
    unsigned reveals;
} Feature;

extern const Feature FEATURES[FEATURE_COUNT];
