#include "daemon/math/parallel.h"

#include <glib.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Each worker brings its own buffers, and the one writer cannot keep up with more. */
constexpr int WORKER_LIMIT = 16;

typedef struct {
    size_t count;
    atomic_size_t next;
    ParallelTask *task;
    void *context;
} Work;

typedef struct {
    Work *work;
    unsigned number;
    pthread_t thread;
} Worker;

unsigned parallel_workers()
{
    const char *chosen = getenv("CLEOPATRA_THREADS");
    long count = chosen ? strtol(chosen, nullptr, 10) : 0;
    cpu_set_t allowed;
    if (count <= 0 && sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        count = CPU_COUNT(&allowed);
    return (unsigned)CLAMP(count, 1, WORKER_LIMIT);
}

static void *run_tasks(void *argument)
{
    const Worker *worker = argument;
    Work *work = worker->work;
    for (size_t index = work->next++; index < work->count; index = work->next++)
        work->task(index, worker->number, work->context);
    return nullptr;
}

void parallel_for(size_t count, ParallelTask *task, void *context)
{
    Work work = {.count = count, .task = task, .context = context};
    Worker workers[WORKER_LIMIT] = {{.work = &work}};
    size_t wanted = count > 1 ? parallel_workers() : 1;
    unsigned started = 1;
    for (; started < MIN(count, wanted); started++) {
        workers[started] = (Worker){.work = &work, .number = started};
        if (pthread_create(&workers[started].thread, nullptr, run_tasks, &workers[started]) != 0)
            break; /* the threads that did start take all the tasks */
    }
    run_tasks(&workers[0]);
    for (unsigned i = 1; i < started; i++)
        pthread_join(workers[i].thread, nullptr);
}

typedef struct {
    size_t count, grain;
    ParallelTask *task;
    void *context;
} Grains;

static void run_grain(size_t grain, unsigned worker, void *context)
{
    const Grains *grains = context;
    size_t end = MIN((grain + 1) * grains->grain, grains->count);
    for (size_t index = grain * grains->grain; index < end; index++)
        grains->task(index, worker, grains->context);
}

void parallel_for_small(size_t count, size_t grain, ParallelTask *task, void *context)
{
    parallel_for((count + grain - 1) / grain, run_grain, &(Grains){count, grain, task, context});
}

typedef struct {
    ParallelAttempt *attempt;
    void *context;
    atomic_bool failed;
    GError *error; /* set by the task that failed first */
} Attempts;

static void run_attempt(size_t index, unsigned worker, void *context)
{
    Attempts *attempts = context;
    g_autoptr(GError) error = nullptr;
    if (!attempts->failed && !attempts->attempt(index, worker, attempts->context, &error) &&
        !atomic_exchange(&attempts->failed, true))
        attempts->error = g_steal_pointer(&error);
}

bool parallel_try(size_t count, ParallelAttempt *attempt, void *context, GError **error)
{
    Attempts attempts = {.attempt = attempt, .context = context};
    parallel_for(count, run_attempt, &attempts);
    if (attempts.error)
        g_propagate_error(error, attempts.error);
    return !attempts.failed;
}
