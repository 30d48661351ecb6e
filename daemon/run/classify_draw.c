#include "daemon/run/classify_draw.h"

#include "daemon/history/session_scan.h"
#include "daemon/math/parallel.h"
#include "store/blocks.h"

typedef struct {
    const Calendar *calendar;
    Sample *const *samples;
    uint64_t visitor; /* these three are of the last session */
    int64_t start;
    uint32_t repeat;
} Worker;

static void offer_session(const Session *session, void *context)
{
    Worker *worker = context;
    int64_t start = session->day_start + session->hits[0].second;
    bool again = session->visitor == worker->visitor && start == worker->start;
    worker->visitor = session->visitor;
    worker->start = start;
    worker->repeat = again ? worker->repeat + 1 : 0;
    int32_t clock_time = calendar_clock_time(worker->calendar, start);
    for (size_t target = 0; target < TARGET_COUNT; target++)
        sample_offer(worker->samples[target], session, clock_time, worker->repeat);
}

bool classify_draw(Store *reader, const HistoryOptions *options, const HistoryState *state,
                   const atomic_bool *stop, Sample *const samples[TARGET_COUNT], GError **error)
{
    g_autoptr(GArray) days = store_load_days(reader, state->first_day, state->last_day, error);
    if (!days)
        return false;
    g_autofree Worker *workers = g_new(Worker, parallel_workers());
    for (unsigned i = 0; i < parallel_workers(); i++)
        workers[i] = (Worker){.calendar = options->calendar, .samples = samples};
    SessionScan scan = {store_block_source(reader, state->rolled_through), options, days, stop};
    return session_scan(&scan, offer_session, workers, sizeof *workers, error);
}
