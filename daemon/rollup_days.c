#include "daemon/rollup_days.h"

#include <stdlib.h>

#include "daemon/history/group.h"
#include "daemon/history/sessions.h"
#include "daemon/math/parallel.h"
#include "store/blocks.h"
#include "store/forget.h"

/* Neighbouring days share blocks, so a worker takes a stretch of them; but several stretches each,
 * so that a busy season does not leave the other workers idle. */
constexpr int STRETCHES_PER_WORKER = 4;

typedef struct {
    SessionReader *reader;
    GroupBuilder *group;
    Summaries *summaries;
    GArray *blocks; /* of the day before */
} Worker;

typedef struct {
    Store *store;
    const HistoryOptions *options;
    int64_t through;
    const atomic_bool *stop;
    GArray *days;
    size_t stretches;
    Worker *workers;
} Rebuild;

static int compare_days(const void *a, const void *b)
{
    return ((const RebuiltDay *)a)->totals.day - ((const RebuiltDay *)b)->totals.day;
}

static void clear_day(void *day)
{
    RebuiltDay *rebuilt = day;
    g_bytes_unref(rebuilt->sequences);
    for (size_t i = 0; i < SUMMARY_COUNT; i++)
        g_bytes_unref(rebuilt->summaries[i]);
}

const RebuiltDay *rollup_find_day(const GArray *rebuilt, Day day)
{
    RebuiltDay wanted = {.totals.day = day};
    return rebuilt->len ? bsearch(&wanted, rebuilt->data, rebuilt->len, sizeof wanted, compare_days)
                        : nullptr;
}

static GArray *days_touched(const Calendar *calendar, const GArray *ranges, Day last_frozen)
{
    GArray *days = g_array_new(false, false, sizeof(RebuiltDay));
    g_array_set_clear_func(days, clear_day);
    g_autoptr(GHashTable) listed = g_hash_table_new(nullptr, nullptr);
    for (guint i = 0; i < ranges->len; i++) {
        TimeRange range = g_array_index(ranges, TimeRange, i);
        Day last = calendar_day_of(calendar, range.last);
        for (Day day = calendar_day_of(calendar, range.first); day <= last; day++)
            if (day > last_frozen && g_hash_table_add(listed, GINT_TO_POINTER(day)))
                g_array_append_vals(days, &(RebuiltDay){.totals.day = day}, 1);
    }
    g_array_sort(days, compare_days);
    return days;
}

static void add_session(const Session *session, void *context)
{
    const Worker *worker = context;
    group_builder_add(worker->group, session);
    summaries_add(worker->summaries, session);
}

static bool rebuild_day(const Rebuild *rebuild, Worker *worker, RebuiltDay *rebuilt, GError **error)
{
    Day day = rebuilt->totals.day;
    g_autoptr(GArray) earlier = worker->blocks;
    worker->blocks =
        store_load_more_blocks(rebuild->store, session_reader_day_range(worker->reader, day),
                               rebuild->through, earlier, error);
    if (!worker->blocks ||
        !session_reader_read(worker->reader, day, worker->blocks, add_session, worker, error))
        return false;
    rebuilt->sequences = group_builder_finish(worker->group, &rebuilt->totals);
    rebuilt->totals.day = day;
    summaries_finish(worker->summaries, rebuilt->summaries);
    return true;
}

static bool rebuild_stretch(size_t stretch, unsigned worker_number, void *context, GError **error)
{
    const Rebuild *rebuild = context;
    Worker *worker = &rebuild->workers[worker_number];
    if (!worker->reader)
        *worker = (Worker){session_reader_new(rebuild->options), group_builder_new(),
                           summaries_new(), nullptr};
    size_t count = rebuild->days->len;
    size_t end = (stretch + 1) * count / rebuild->stretches;
    for (size_t i = stretch * count / rebuild->stretches; i < end; i++) {
        if (rebuild->stop && *rebuild->stop)
            break;
        if (!rebuild_day(rebuild, worker, &g_array_index(rebuild->days, RebuiltDay, i), error))
            return false;
    }
    return true;
}

GArray *rollup_rebuild_days(Store *store, const HistoryOptions *options, int64_t after,
                            int64_t through, const atomic_bool *stop, GError **error)
{
    g_autoptr(GArray) ranges = store_block_ranges(store, after, through, error);
    Frozen frozen;
    if (!ranges || !store_load_frozen(store, &frozen, error))
        return nullptr;
    g_autoptr(GArray) days = days_touched(options->calendar, ranges, frozen.last_day);
    unsigned worker_count = parallel_workers();
    g_autofree Worker *workers = g_new0(Worker, worker_count);
    Rebuild rebuild = {store,  options, through,
                       stop,   days,    MIN(days->len, worker_count * STRETCHES_PER_WORKER),
                       workers};
    bool ok = parallel_try(rebuild.stretches, rebuild_stretch, &rebuild, error);
    for (unsigned i = 0; i < worker_count; i++) {
        g_clear_pointer(&workers[i].reader, session_reader_free);
        g_clear_pointer(&workers[i].group, group_builder_free);
        g_clear_pointer(&workers[i].summaries, summaries_free);
        g_clear_pointer(&workers[i].blocks, g_array_unref);
    }
    return ok ? g_steal_pointer(&days) : nullptr;
}
