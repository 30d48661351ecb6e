/* How long the daemon's steps take and how often they fail, for /metrics. */
#pragma once

#include <glib.h>

#include "daemon/loop/schedule.h"

/* It begins as zeros, and has no lock. */
typedef struct {
    double runs[STEP_COUNT];
    double seconds[STEP_COUNT];
    double failures[STEP_COUNT];
    double last_seconds[STEP_COUNT];
    double last_failed[STEP_COUNT];
} StepMeter;

void step_meter_add(StepMeter *meter, Step step, double seconds, bool failed);
void step_meter_write(const StepMeter *meter, GString *text);
