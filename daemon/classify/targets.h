/* The questions that the ensemble answers about a session. */
#pragma once

#include "daemon/classify/features.h"

#define TARGET_COUNT 1
#define TARGET_SKIPS (-1)

typedef struct {
    const char *name;
    const char *const *classes; /* ends with NULL */
    unsigned hidden;            /* Reveals */
    /* The session's class, or TARGET_SKIPS. `clock_time` is what wall clocks showed as it began,
     * in seconds since midnight. */
    int (*label)(const Session *session, int32_t clock_time);
} Target;

extern const Target TARGETS[TARGET_COUNT];

/* NULL when there is none of that name. */
const Target *target_find(const char *name);

/* Lists the features that the target's models may see, and returns their number. */
size_t target_features(const Target *target, const Feature *features[FEATURE_COUNT]);
