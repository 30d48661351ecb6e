#include "daemon/history/recount.h"

#include "daemon/history/support.h"
#include "store/id_map.h"

/* A worker makes each when it first needs it. */
typedef struct {
    SupportCounter *all, *newcomers;
} Counters;

struct Recount {
    const PathSet *paths;
    uint32_t *earlier_slots; /* of each path, or ID_MAP_ABSENT */
    PathSet *newcomers;      /* with their ancestors, which lead to them */
    int32_t *newcomer_slots; /* of each path, or -1 */
    unsigned workers;
    Counters *counters;
};

static uint32_t *find_slots(const PathSet *paths, const PathSet *earlier)
{
    IdMap ids;
    id_map_init(&ids);
    for (size_t i = 0; i < earlier->count; i++)
        id_map_intern(&ids, earlier->paths[i].id);
    uint32_t *slots = g_new(uint32_t, paths->count);
    for (size_t i = 0; i < paths->count; i++)
        slots[i] = id_map_find(&ids, paths->paths[i].id);
    id_map_destroy(&ids);
    return slots;
}

static void gather_newcomers(Recount *recount)
{
    const PathSet *set = recount->paths;
    g_autofree bool *wanted = g_new0(bool, set->count);
    size_t count = 0;
    for (size_t i = set->count; i-- > 0;) {
        wanted[i] |= recount->earlier_slots[i] == ID_MAP_ABSENT;
        if (wanted[i] && set->paths[i].parent >= 0)
            wanted[set->paths[i].parent] = true;
        count += wanted[i];
    }
    recount->newcomers = path_set_new(count);
    int32_t *slots = recount->newcomer_slots = g_new(int32_t, set->count), next = 0;
    for (size_t i = 0; i < set->count; i++) {
        slots[i] = wanted[i] ? next++ : -1;
        if (!wanted[i])
            continue;
        Path path = set->paths[i];
        path.parent = path.parent < 0 ? -1 : slots[path.parent];
        recount->newcomers->paths[slots[i]] = path;
    }
}

Recount *recount_new(const PathSet *paths, const PathSet *earlier, unsigned workers)
{
    Recount *recount = g_new(Recount, 1);
    *recount = (Recount){.paths = paths, .workers = workers, .counters = g_new0(Counters, workers)};
    if (earlier) {
        recount->earlier_slots = find_slots(paths, earlier);
        gather_newcomers(recount);
    }
    return recount;
}

void recount_free(Recount *recount)
{
    for (unsigned i = 0; i < recount->workers; i++) {
        support_counter_free(recount->counters[i].all);
        support_counter_free(recount->counters[i].newcomers);
    }
    g_free(recount->counters);
    g_free(recount->earlier_slots);
    g_free(recount->newcomer_slots);
    path_set_free(recount->newcomers);
    g_free(recount);
}

static void count_with(SupportCounter **counter, const PathSet *paths, const Sequences *day,
                       uint32_t *counts)
{
    if (paths->count == 0)
        return;
    if (!*counter)
        *counter = support_counter_new(paths);
    support_counter_count(*counter, day, counts);
}

void recount_day(Recount *recount, unsigned worker, const Sequences *day, const uint32_t *known,
                 uint32_t *counts)
{
    Counters *counters = &recount->counters[worker];
    if (!known) {
        count_with(&counters->all, recount->paths, day, counts);
        return;
    }
    g_autofree uint32_t *found = g_new0(uint32_t, recount->newcomers->count + 1);
    count_with(&counters->newcomers, recount->newcomers, day, found);
    for (size_t i = 0; i < recount->paths->count; i++) {
        int32_t slot = recount->newcomer_slots[i];
        counts[i] = slot < 0 ? known[recount->earlier_slots[i]] : found[slot];
    }
}
