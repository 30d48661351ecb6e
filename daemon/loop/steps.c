#include "daemon/loop/steps.h"

#include <malloc.h>
#include <time.h>

#include "daemon/rollup.h"
#include "daemon/run/job.h"
#include "daemon/watch/pulse.h"
#include "store/blocks.h"
#include "store/history.h"

constexpr int64_t COMPACT_INTERVAL = 30 * G_TIME_SPAN_SECOND;

static StepOutcome read_logs(Steps *steps, GError **error)
{
    int64_t now = time(nullptr);
    FollowerProgress progress = follower_poll(steps->follower, now, &steps->stop, error);
    g_strfreev(steps->directories);
    steps->directories = follower_directories(steps->follower);
    bool new_moment = progress.at_end && slot_of(now) != slot_of(steps->read_through);
    if (progress.at_end)
        steps->read_through = now;
    return (StepOutcome){progress.at_end, progress.added_hits, new_moment};
}

/* Live lines come a few at a time, and small blocks take ten times the space. */
static bool compact_now_and_then(Steps *steps, GError **error)
{
    int64_t now = g_get_monotonic_time();
    if (steps->stop || (steps->compacted_at && now - steps->compacted_at < COMPACT_INTERVAL))
        return true;
    steps->compacted_at = now;
    HistoryState state;
    return store_history_state(steps->writer, &state, error) &&
           store_compact_blocks(steps->writer, state.rolled_through, error);
}

static StepOutcome roll_up(Steps *steps, GError **error)
{
    bool complete =
        rollup_run(steps->writer, steps->settings, time(nullptr), &steps->stop, error) &&
        watch_meter_update(steps->watch_meter, error) && compact_now_and_then(steps, error);
    if (!complete)
        g_prefix_error(error, "the roll-up failed and will be tried again: ");
    return (StepOutcome){.complete = complete};
}

static StepOutcome run_job(Steps *steps, bool force, GError **error)
{
    JobRequest request = {
        .cluster = true,
        .classify = true,
        .force = force,
        .catch_up = true,
        .now = time(nullptr),
        .stop = &steps->stop,
    };
    bool complete = job_run(steps->writer, steps->settings, &request, error);
    malloc_trim(0); /* or the daemon would idle at the size of its busiest moment */
    if (!complete)
        g_prefix_error(error, "the job failed and will be tried again: ");
    return (StepOutcome){.complete = complete};
}

static StepOutcome check_watches(Steps *steps, GError **error)
{
    bool complete = watcher_check(steps->watcher, steps->read_through, error);
    if (!complete)
        g_prefix_error(error, "the watches failed and will be tried again: ");
    return (StepOutcome){.complete = complete};
}

StepOutcome steps_run(Steps *steps, Step step, bool asked, GError **error)
{
    if (step == STEP_READ)
        return read_logs(steps, error);
    if (step == STEP_WATCH)
        return check_watches(steps, error);
    return step == STEP_ROLL_UP ? roll_up(steps, error) : run_job(steps, asked, error);
}
