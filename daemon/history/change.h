/* Whether a count's part in some whole differs between two periods, beyond its daily noise. */
#pragma once

#include <stddef.h>

typedef enum {
    STRETCH_EARLIER, /* tells only how noisy a series is */
    STRETCH_BEFORE,
    STRETCH_AFTER,
    STRETCH_COUNT,
} Stretch;

/* The days with sessions, oldest first. */
typedef struct {
    size_t count;
    const Stretch *stretches;
    const bool *partial; /* such a day is no evidence */
} ChangeDays;

/* In standard deviations, and below 0 for a fall. No day's count may exceed its whole. */
double change_deviations(const ChangeDays *days, const double *counts, const double *wholes);
