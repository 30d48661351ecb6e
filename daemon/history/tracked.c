#include "daemon/history/tracked.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/history/recount.h"
#include "daemon/history/was_tree.h"
#include "daemon/math/dynamic.h"
#include "daemon/math/parallel.h"

/* A window is read up to four times. This many bytes of its days are decoded only once. */
constexpr int KEPT_BYTES = 32 << 20;

/* The paths tracked before are a help when less than one part in this many of a window is new. */
constexpr int FEW_NEWS = 2;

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

typedef bool DayVisitor(size_t index, unsigned worker, const Sequences *day, void *context,
                        GError **error);

typedef struct {
    Days *days;
    DayVisitor *visit;
    void *context;
} Reading;

static bool read_day(size_t index, unsigned worker, void *context, GError **error)
{
    const Reading *reading = context;
    Days *days = reading->days;
    if (days->kept && days->kept[index])
        return reading->visit(index, worker, days->kept[index], reading->context, error);
    g_autoptr(Sequences) day =
        days->source->load(days->source->context, days->totals[index].day, error);
    if (!day || !reading->visit(index, worker, day, reading->context, error))
        return false;
    if (days->kept && (days->decoded_bytes += day->size) <= KEPT_BYTES)
        days->kept[index] = g_steal_pointer(&day);
    return true;
}

static bool read_days(Days *days, DayVisitor *visit, void *context, GError **error)
{
    return parallel_try(days->count, read_day, &(Reading){days, visit, context}, error);
}

typedef struct {
    const Days *days;
    size_t path_count;
    Recount *recount;
    CountsVisitor *visit;
    void *context;
} Counting;

static bool count_day(size_t index, unsigned worker, const Sequences *day, void *context,
                      GError **error)
{
    const Counting *counting = context;
    const SequenceSource *source = counting->days->source;
    Day date = counting->days->totals[index].day;
    bool is_known = source->counted && !source->has_changed(source->context, date);
    g_autofree uint32_t *known = is_known ? g_new(uint32_t, source->counted->count + 1) : nullptr;
    if (is_known && !source->load_counts(source->context, date, known, error))
        return false;
    g_autofree uint32_t *counts = g_new(uint32_t, counting->path_count);
    recount_day(counting->recount, worker, day, known, counts);
    counting->visit(index, worker, counts, counting->context);
    return true;
}

static bool count_days(const PathSet *paths, Days *days, CountsVisitor *visit, void *context,
                       GError **error)
{
    g_autoptr(Recount) recount = recount_new(paths, days->source->counted, parallel_workers());
    return read_days(days, count_day, &(Counting){days, paths->count, recount, visit, context},
                     error);
}

bool tracked_count(const PathSet *paths, const SequenceSource *source, const DayTotals *days,
                   size_t day_count, CountsVisitor *visit, void *context, GError **error)
{
    return count_days(paths, &(Days){.source = source, .totals = days, .count = day_count}, visit,
                      context, error);
}

static bool preview_day(size_t, unsigned worker, const Sequences *day, void *tree, GError **)
{
    was_tree_preview(tree, worker, day);
    return true;
}

static bool add_day(size_t, unsigned worker, const Sequences *day, void *tree, GError **)
{
    was_tree_add(tree, worker, day);
    return true;
}

static int64_t sum_sessions(const Days *days)
{
    int64_t sessions = 0;
    for (size_t i = 0; i < days->count; i++)
        sessions += days->totals[i].sessions;
    return sessions;
}

/* The days that the paths tracked before were not chosen over. `totals` has room for all. */
static Days list_news(const Days *days, DayTotals *totals)
{
    const SequenceSource *source = days->source;
    size_t count = 0;
    for (const DayTotals *day = days->totals; day < days->totals + days->count; day++)
        if (!source->counted || source->counted->left_out > 0 ||
            day->day < source->counted->first_day || day->day > source->counted->last_day ||
            source->has_changed(source->context, day->day))
            totals[count++] = *day;
    return (Days){.source = source, .totals = totals, .count = count};
}

static PathSet *find_qualified(const HistoryOptions *options, Days *days, GError **error)
{
    g_autofree DayTotals *totals = g_new(DayTotals, days->count + 1);
    Days news = list_news(days, totals);
    int64_t sessions = sum_sessions(days), new_sessions = sum_sessions(&news);
    g_autoptr(WasTree) tree = was_tree_new(options, parallel_workers());
    Days *shown = nullptr;
    if (new_sessions < sessions / FEW_NEWS &&
        was_tree_expect_news(tree, days->source->counted, new_sessions))
        shown = &news;
    else if (was_tree_expect_all(tree, sessions))
        shown = days;
    if (shown && !read_days(shown, preview_day, tree, error))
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
