/* Spreads independent tasks over the cores. */
#pragma once

#include <glib.h>

/* The cores that this process may use; CLEOPATRA_THREADS overrides it. At least 1. */
unsigned parallel_workers();

/* `worker` is below parallel_workers(), and no two tasks run on one worker at once. */
typedef void ParallelTask(size_t index, unsigned worker, void *context);

/* Runs task(0) up to task(count - 1), started in that order, and returns when all have ended.
 * The calling thread is worker 0. */
void parallel_for(size_t count, ParallelTask *task, void *context);

/* The same for tasks so small that only `grain` of them together are worth a thread. */
void parallel_for_small(size_t count, size_t grain, ParallelTask *task, void *context);

/* The same for tasks that can fail: after a failure no more are started, and its error is given. */
typedef bool ParallelAttempt(size_t index, unsigned worker, void *context, GError **error);
bool parallel_try(size_t count, ParallelAttempt *attempt, void *context, GError **error);
