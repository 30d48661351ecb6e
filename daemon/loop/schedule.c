#include "daemon/loop/schedule.h"

#include <glib.h>

enum {
    READ_INTERVAL = 500, /* a notifier can miss a change, so the logs are polled all the same */
    READ_PAUSE = 200,    /* lets a busy log's lines share a block and a commit */
    ROLL_UP_PAUSE = 1000,
    ROLL_UP_PAUSE_FACTOR = 10, /* roll-ups get about a tenth of the time */
    JOB_RETRY = 60 * 1000,
    UNKNOWN = -1,
};

typedef struct {
    bool running;
    bool asked;
    int64_t began_at;
    int64_t earliest; /* when it begins if it is asked for */
    int64_t latest;   /* and if it is not */
} Pace;

struct Schedule {
    Pace paces[STEP_COUNT];
    int64_t job_interval;
    bool has_read;

    /* The lines that the logs held at that moment... */
    int64_t stored_through;  /* are stored */
    int64_t rolling_through; /* are counted when the roll-up under way ends */
    int64_t counted_through; /* are counted */

    bool posted_waiting; /* posted hits wait for a roll-up to begin */
    bool posted_rolling; /* or for the one under way to end */

    int64_t last_roll_up_time;
    int64_t usual_roll_up_time;
};

Schedule *schedule_new(int64_t job_interval)
{
    Schedule *schedule = g_new0(Schedule, 1);
    schedule->job_interval = job_interval;
    schedule->paces[STEP_ROLL_UP].latest = SCHEDULE_NEVER;
    schedule->paces[STEP_WATCH].latest = SCHEDULE_NEVER;
    schedule->stored_through = schedule->rolling_through = schedule->counted_through = UNKNOWN;
    return schedule;
}

void schedule_free(Schedule *schedule)
{
    g_free(schedule);
}

int64_t schedule_due(const Schedule *schedule, Step step)
{
    const Pace *pace = &schedule->paces[step];
    if (pace->running || (step == STEP_JOB && schedule->counted_through == UNKNOWN))
        return SCHEDULE_NEVER;
    return pace->asked ? pace->earliest : pace->latest;
}

bool schedule_begin(Schedule *schedule, Step step, int64_t now)
{
    Pace *pace = &schedule->paces[step];
    bool asked = pace->asked;
    pace->asked = false;
    pace->running = true;
    pace->began_at = now;
    if (step == STEP_ROLL_UP) {
        schedule->rolling_through = schedule->stored_through;
        schedule->posted_rolling |= schedule->posted_waiting;
        schedule->posted_waiting = false;
    }
    return asked;
}

static void end_read(Schedule *schedule, StepOutcome outcome)
{
    Pace *read = &schedule->paces[STEP_READ];
    Pace *roll_up = &schedule->paces[STEP_ROLL_UP];
    read->earliest = read->began_at + READ_PAUSE;
    read->latest = read->began_at + READ_INTERVAL;
    schedule->stored_through = outcome.complete ? read->began_at : UNKNOWN;

    /* At the start, a setting may have changed or the last process left hits uncounted. */
    roll_up->asked |= outcome.added_hits || !schedule->has_read;
    schedule->has_read = true;
    schedule->paces[STEP_WATCH].asked |= outcome.new_moment;

    /* A read that found nothing new extends what the last roll-up stands for. */
    if (!roll_up->asked && roll_up->running)
        schedule->rolling_through = schedule->stored_through;
    else if (!roll_up->asked)
        schedule->counted_through = schedule->stored_through;
}

static int64_t roll_up_pause(const Schedule *schedule)
{
    return MAX(ROLL_UP_PAUSE, ROLL_UP_PAUSE_FACTOR * schedule->usual_roll_up_time);
}

static void end_roll_up(Schedule *schedule, bool complete, int64_t now)
{
    /* One slow roll-up, of a backlog or of a day that has finished, does not tell what today's
     * costs. Two in a row do. */
    Pace *roll_up = &schedule->paces[STEP_ROLL_UP];
    int64_t time = now - roll_up->began_at;
    schedule->usual_roll_up_time = MIN(time, schedule->last_roll_up_time);
    schedule->last_roll_up_time = time;

    roll_up->earliest = roll_up->began_at + roll_up_pause(schedule);
    roll_up->asked |= !complete;
    schedule->posted_rolling &= !complete;
    schedule->counted_through = complete ? schedule->rolling_through : UNKNOWN;
}

static void end_job(Schedule *schedule, bool complete, int64_t now)
{
    Pace *job = &schedule->paces[STEP_JOB];
    job->latest = complete ? job->began_at + schedule->job_interval
                           : now + MIN(schedule->job_interval, JOB_RETRY);
}

void schedule_end(Schedule *schedule, Step step, StepOutcome outcome, int64_t now)
{
    schedule->paces[step].running = false;
    if (step == STEP_READ)
        end_read(schedule, outcome);
    else if (step == STEP_ROLL_UP)
        end_roll_up(schedule, outcome.complete, now);
    else if (step == STEP_JOB)
        end_job(schedule, outcome.complete, now);
}

void schedule_ask(Schedule *schedule, Step step)
{
    schedule->paces[step].asked = true;
}

bool schedule_is_asked(const Schedule *schedule, Step step)
{
    return schedule->paces[step].asked;
}

void schedule_add_posted(Schedule *schedule)
{
    schedule->posted_waiting = true;
    schedule_ask(schedule, STEP_ROLL_UP);
}

bool schedule_caught_up(const Schedule *schedule, int64_t now)
{
    if (schedule->posted_waiting || schedule->posted_rolling)
        return false;

    /* The longest that a line waits while the daemon keeps pace: for a read to begin and to end,
     * then for a roll-up to begin and to end. */
    int64_t wait = 2 * READ_INTERVAL + roll_up_pause(schedule) + schedule->usual_roll_up_time;
    return schedule->stored_through != UNKNOWN && schedule->counted_through != UNKNOWN &&
           now - schedule->counted_through <= wait;
}

bool schedule_job_pending(const Schedule *schedule, int64_t now)
{
    const Pace *job = &schedule->paces[STEP_JOB];
    return job->running || job->asked || schedule_due(schedule, STEP_JOB) <= now;
}
