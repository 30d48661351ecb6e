/* When the daemon reads, rolls up, runs the job and checks the watches, and whether it is caught
 * up. It only decides: it has no clock, thread or lock. Times are milliseconds on a clock that
 * never goes back. */
#pragma once

#include <stdint.h>

constexpr int64_t SCHEDULE_NEVER = INT64_MAX;

/* Different steps run side by side, but no step beside itself. */
typedef enum {
    STEP_READ,
    STEP_ROLL_UP,
    STEP_JOB,
    STEP_WATCH,
    STEP_COUNT,
} Step;

typedef struct {
    bool complete;   /* it did not fail; a read came to the end of the logs */
    bool added_hits; /* of a read */
    bool new_moment; /* the same: it was complete, and the watches have a moment more to judge */
} StepOutcome;

typedef struct Schedule Schedule;

Schedule *schedule_new(int64_t job_interval);
void schedule_free(Schedule *schedule);

/* When `step` should begin next, which may be in the past, or SCHEDULE_NEVER. */
int64_t schedule_due(const Schedule *schedule, Step step);

/* Returns whether this run of the step was asked for, and did not merely fall due. */
bool schedule_begin(Schedule *schedule, Step step, int64_t now);
void schedule_end(Schedule *schedule, Step step, StepOutcome outcome, int64_t now);

/* Brings a step forward as far as its pace allows. If it is under way, it runs once more. */
void schedule_ask(Schedule *schedule, Step step);
bool schedule_is_asked(const Schedule *schedule, Step step);

/* Tells of hits that a sender has posted. */
void schedule_add_posted(Schedule *schedule);

/* Whether all posted lines, and those that were in the logs a roll-up ago, are counted. */
bool schedule_caught_up(const Schedule *schedule, int64_t now);

/* Whether the job is under way, asked for or due. */
bool schedule_job_pending(const Schedule *schedule, int64_t now);
