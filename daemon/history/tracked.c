#include "daemon/history/tracked.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/history/support.h"
#include "daemon/history/was_tree.h"
#include "daemon/math/dynamic.h"
#include "daemon/math/parallel.h"

/* A window is read up to four times. This many bytes of its days are decoded only once. */
constexpr int KEPT_BYTES = 32 << 20;

typedef struct {
    const SequenceSource *source;
    const DayTotals *totals;
    size_t count;
    Sequences **kept; /* for each day, or nullptr to keep none */
    atomic_size_t decoded_bytes;
} Days;

static void days_clear(Days *days)
{
    for (size_t i = 0; i < days->count; i++)
        sequences_free(days->kept[i]);
    g_free(days->kept);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Days, days_clear)

typedef void DayVisitor(size_t index, unsigned worker, const Sequences *day, void *context);

typedef struct {
    Days *days;
    DayVisitor *visit;
    void *context;
} Reading;

static bool read_day(size_t index, unsigned worker, void *context, GError **error)
{
    const Reading *reading = context;
    Days *days = reading->days;
    if (days->kept && days->kept[index]) {
        reading->visit(index, worker, days->kept[index], reading->context);
        return true;
    }
    g_autoptr(Sequences) day =
        days->source->load(days->source->context, days->totals[index].day, error);
    if (!day)
        return false;
    reading->visit(index, worker, day, reading->context);
    if (days->kept && (days->decoded_bytes += day->size) <= KEPT_BYTES)
        days->kept[index] = g_steal_pointer(&day);
    return true;
}

static bool read_days(Days *days, DayVisitor *visit, void *context, GError **error)
{
    return parallel_try(days->count, read_day, &(Reading){days, visit, context}, error);
}

typedef struct {
    const PathSet *paths;
    CountsVisitor *visit;
    void *context;
    SupportCounter **counters; /* per worker */
} Counting;

static void count_day(size_t index, unsigned worker, const Sequences *day, void *context)
{
    const Counting *counting = context;
    if (!counting->counters[worker])
        counting->counters[worker] = support_counter_new(counting->paths);
    g_autofree uint32_t *counts = g_new(uint32_t, counting->paths->count);
    support_counter_count(counting->counters[worker], day, counts);
    counting->visit(index, worker, counts, counting->context);
}

static bool count_days(const PathSet *paths, Days *days, CountsVisitor *visit, void *context,
                       GError **error)
{
    unsigned workers = parallel_workers();
    g_autofree SupportCounter **counters = g_new0(SupportCounter *, workers);
    bool ok = read_days(days, count_day, &(Counting){paths, visit, context, counters}, error);
    for (unsigned i = 0; i < workers; i++)
        support_counter_free(counters[i]);
    return ok;
}

bool tracked_count(const PathSet *paths, const SequenceSource *source, const DayTotals *days,
                   size_t day_count, CountsVisitor *visit, void *context, GError **error)
{
    return count_days(paths, &(Days){.source = source, .totals = days, .count = day_count}, visit,
                      context, error);
}

static void preview_day(size_t, unsigned worker, const Sequences *day, void *tree)
{
    was_tree_preview(tree, worker, day);
}

static void add_day(size_t, unsigned worker, const Sequences *day, void *tree)
{
    was_tree_add(tree, worker, day);
}

static PathSet *find_qualified(const HistoryOptions *options, Days *days, GError **error)
{
    int64_t sessions = 0;
    for (size_t i = 0; i < days->count; i++)
        sessions += days->totals[i].sessions;
    g_autoptr(WasTree) tree = was_tree_new(options, sessions, parallel_workers());
    if (was_tree_needs_preview(tree) && !read_days(days, preview_day, tree, error))
        return nullptr;
    return read_days(days, add_day, tree, error) ? was_tree_qualified(tree) : nullptr;
}

/* For two paths of one depth. */
static int compare_names(const Path *paths, int32_t a, int32_t b)
{
    while (paths[a].parent != paths[b].parent) {
        a = paths[a].parent;
        b = paths[b].parent;
    }
    return strcmp(paths[a].page, paths[b].page);
}

static int compare_ranks(const void *a, const void *b, void *context)
{
    const Path *paths = context;
    int32_t left = *(const int32_t *)a, right = *(const int32_t *)b;
    if (paths[left].sessions != paths[right].sessions)
        return paths[left].sessions > paths[right].sessions ? -1 : 1;
    if (paths[left].depth != paths[right].depth)
        return paths[left].depth < paths[right].depth ? -1 : 1;
    return compare_names(paths, left, right);
}

/* Sorts the set and keeps its first `limit` paths. Returns where each of those stood before. */
static int32_t *rank(PathSet *set, size_t limit)
{
    int32_t *order = g_new(int32_t, set->count + 1);
    for (size_t i = 0; i < set->count; i++)
        order[i] = (int32_t)i;
    qsort_r(order, set->count, sizeof *order, compare_ranks, set->paths);

    size_t kept = MIN(set->count, limit);
    g_autofree int32_t *places = g_new(int32_t, set->count);
    g_autofree Path *unranked = set->paths;
    set->paths = g_new(Path, kept + 1);
    for (size_t i = 0; i < kept; i++) {
        places[order[i]] = (int32_t)i;
        set->paths[i] = unranked[order[i]];
        if (set->paths[i].parent >= 0)
            set->paths[i].parent = places[set->paths[i].parent];
    }
    set->left_out += (int64_t)(set->count - kept);
    set->count = kept;
    return order;
}

typedef struct {
    size_t path_count;
    int64_t *sums; /* a row per worker */
} Totals;

static void add_to_totals([[maybe_unused]] size_t day_index, unsigned worker,
                          const uint32_t *counts, void *context)
{
    const Totals *totals = context;
    for (size_t i = 0; i < totals->path_count; i++)
        totals->sums[worker * totals->path_count + i] += counts[i];
}

/* Works from totals alone, since the daily counts of all the candidates may not fit in memory. */
static bool keep_best(PathSet *set, size_t limit, Days *days, GError **error)
{
    size_t cells = parallel_workers() * set->count;
    g_autofree int64_t *sums = g_new0(int64_t, cells);
    Totals totals = {set->count, sums};
    if (!count_days(set, days, add_to_totals, &totals, error))
        return false;
    for (size_t i = 0; i < cells; i++)
        set->paths[i % set->count].sessions += sums[i];
    g_free(rank(set, limit));
    return true;
}

static void set_day(size_t day_index, [[maybe_unused]] unsigned worker, const uint32_t *counts,
                    void *history)
{
    history_set_day(history, day_index, counts);
}

static void summarise_and_rank(History *history)
{
    PathSet *set = history->paths;
    size_t days = history->day_count;
    for (size_t i = 0; i < set->count; i++) {
        const uint32_t *counts = history->counts + i * days;
        set->paths[i].sessions = 0;
        for (size_t day = 0; day < days; day++)
            set->paths[i].sessions += counts[day];
        set->paths[i].degree_of_dynamic = degree_of_dynamic(counts, history->group_sizes, days);
    }
    g_autofree int32_t *order = rank(set, set->count);
    g_autofree uint32_t *unranked = history->counts;
    history->counts = g_new(uint32_t, set->count *days + 1);
    for (size_t i = 0; i < set->count; i++)
        memcpy(history->counts + i * days, unranked + (size_t)order[i] * days,
               days * sizeof *unranked);
}

History *tracked_history(const HistoryOptions *options, const SequenceSource *source,
                         const DayTotals *days, size_t day_count, Day last_day, GError **error)
{
    g_auto(Days) window = {.source = source,
                           .totals = days,
                           .count = day_count,
                           .kept = g_new0(Sequences *, day_count + 1)};
    g_autoptr(PathSet) set = find_qualified(options, &window, error);
    size_t limit = (size_t)options->max_paths;
    if (!set || (set->count > limit && !keep_best(set, limit, &window, error)))
        return nullptr;
    set->first_day = history_window_start(options, last_day);
    set->last_day = last_day;
    g_autoptr(History) history = history_new(g_steal_pointer(&set), days, day_count);
    if (!count_days(history->paths, &window, set_day, history, error))
        return nullptr;
    summarise_and_rank(history);
    return g_steal_pointer(&history);
}
