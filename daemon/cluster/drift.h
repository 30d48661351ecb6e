/* Finds the day on which a cluster's sessions left their usual level. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The days with sessions in a window, oldest first. */
typedef struct {
    size_t count;
    int32_t *days;
    double *baseline; /* see baseline_find */
    bool *partial;    /* the site's ordinary traffic was far short, as when a log has a hole */
} DriftDays;

/* Copies both arrays. */
DriftDays *drift_days_new(const int32_t *days, const double *baseline, size_t count);
void drift_days_free(DriftDays *days);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DriftDays, drift_days_free)

typedef struct {
    int direction; /* 1 for a surge, -1 for a drop, 0 for neither */
    int32_t day;
    double sessions;
    double expected;
} Shift;

/* The last surge or drop that began after the day `after`, given a cluster's sessions on each day.
 * Further days at the new level, and the return from it, are part of the same shift. */
Shift drift_find_shift(const DriftDays *days, const uint32_t *sessions, int32_t after);

/* Whether it is mostly on partial days that these sessions depart from the baseline. */
bool drift_rests_on_partial_days(const DriftDays *days, const uint32_t *sessions);
