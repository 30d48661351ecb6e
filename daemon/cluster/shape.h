/* The simple model that describes a cluster's curve best. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum {
    CURVE_IRREGULAR,
    CURVE_RISING,
    CURVE_FALLING,
    CURVE_LAUNCH,
    CURVE_SPIKE,
    CURVE_STEP_UP,
    CURVE_STEP_DOWN,
    CURVE_DIP,
    CURVE_WEEKENDS,
    CURVE_WEEKDAYS,
    CURVE_SEASON,
    CURVE_W,
    CURVE_M,
} CurveKind;

typedef struct {
    CurveKind kind;
    int32_t day;      /* of a launch, spike or step; a season's middle; a dip's first */
    int32_t last_day; /* of a dip */
} Shape;

/* Judges `sessions` against `baseline`, the shares of ordinary traffic, which are above 0 and sum
 * to 1. `days` count from 1970 and rise, perhaps with gaps. */
Shape shape_find(const int32_t *days, const uint32_t *sessions, const double *baseline,
                 size_t count);

/* Such as "a launch on 2026-03-21". The caller frees it. */
char *shape_words(Shape shape);
