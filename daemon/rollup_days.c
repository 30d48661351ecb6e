#include "daemon/rollup_days.h"

#include <stdlib.h>

#include "daemon/history/group.h"
#include "daemon/history/sessions.h"
#include "daemon/math/parallel.h"
#include "store/blocks.h"
#include "store/forget.h"

/* Neighbouring days share blocks, so a worker takes a stretch of them: its share of one part in
 * this many of those that are left. The last stretches are short, so the workers end together. */
constexpr int PARTS_LEFT = 2;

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
    GArray *starts; /* guint: where each stretch begins in `days`, and then where the last ends */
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
    const guint *start = &g_array_index(rebuild->starts, guint, stretch);
    for (guint i = start[0]; i < start[1]; i++) {
        if (rebuild->stop && *rebuild->stop)
            break;
        if (!rebuild_day(rebuild, worker, &g_array_index(rebuild->days, RebuiltDay, i), error))
            return false;
    }
    return true;
}

static GArray *cut_stretches(guint days, unsigned workers)
{
    GArray *starts = g_array_new(false, false, sizeof(guint));
    for (guint start = 0; start <= days; start += (days - start) / (PARTS_LEFT * workers) + 1)
        g_array_append_val(starts, start);
    return starts;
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
    g_autoptr(GArray) starts = cut_stretches(days->len, worker_count);
    Rebuild rebuild = {store, options, through, stop, days, starts, workers};
    bool ok = parallel_try(starts->len - 1, rebuild_stretch, &rebuild, error);
    for (unsigned i = 0; i < worker_count; i++) {
        g_clear_pointer(&workers[i].reader, session_reader_free);
        g_clear_pointer(&workers[i].group, group_builder_free);
        g_clear_pointer(&workers[i].summaries, summaries_free);
        g_clear_pointer(&workers[i].blocks, g_array_unref);
    }
    return ok ? g_steal_pointer(&days) : nullptr;
}
