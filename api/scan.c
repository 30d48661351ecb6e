#include "api/scan.h"

#include "daemon/math/parallel.h"
#include "store/blocks.h"

bool scan_refuse_late(GError **error)
{
    return call_refuse(error, HTTP_UNAVAILABLE,
                       "the days could not be read within api.scan_seconds; choose fewer with "
                       "'from' and 'to', or use \"cleopatra get\", which has no deadline");
}

static bool is_in_time(const Call *call, GError **error)
{
    int64_t deadline = call->context->deadline;
    return !deadline || g_get_monotonic_time() < deadline || scan_refuse_late(error);
}

Sequences *scan_sequences(const Call *call, Day day, GError **error)
{
    return is_in_time(call, error) ? store_load_sequences(call->store, day, error) : nullptr;
}

typedef struct {
    const Call *call;
    const GArray *days;
    DayVisitor *visit;
    void *context;
} Tour;

static bool visit_day(size_t index, unsigned worker, void *context, GError **error)
{
    const Tour *tour = context;
    g_autoptr(Sequences) sequences =
        scan_sequences(tour->call, g_array_index(tour->days, DayTotals, index).day, error);
    if (sequences)
        tour->visit(sequences, index, worker, tour->context);
    return sequences != nullptr;
}

bool scan_each_day(const Call *call, const GArray *days, DayVisitor *visit, void *context,
                   GError **error)
{
    return parallel_try(days->len, visit_day, &(Tour){call, days, visit, context}, error);
}

typedef struct {
    GPtrArray *parts; /* a Tally for each worker */
    DayCounter *count;
    void *context;
} Summing;

static void count_day(const Sequences *day, size_t, unsigned worker, void *context)
{
    const Summing *summing = context;
    summing->count(day, summing->parts->pdata[worker], summing->context);
}

Tally *scan_sum_days(const Call *call, const GArray *days, size_t width, DayCounter *count,
                     void *context, GError **error)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)tally_free);
    while (parts->len < parallel_workers())
        g_ptr_array_add(parts, tally_new(width));
    if (!scan_each_day(call, days, count_day, &(Summing){parts, count, context}, error))
        return nullptr;
    Tally *sums = g_ptr_array_steal_index(parts, 0);
    for (guint i = 0; i < parts->len; i++) {
        const Tally *part = parts->pdata[i];
        for (size_t row = 0; row < part->keys.count; row++)
            tally_add(sums, part->keys.entries[row], tally_row_at(part, row));
    }
    return sums;
}

static GArray *load_in_time(const BlockSource *source, TimeRange range, GError **error)
{
    const Call *call = source->store;
    BlockSource stored = store_block_source(call->store, source->through);
    return is_in_time(call, error) ? stored.load(&stored, range, error) : nullptr;
}

BlockSource scan_blocks(const Call *call, int64_t through)
{
    return (BlockSource){load_in_time, (void *)call, through};
}
