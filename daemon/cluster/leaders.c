#include "daemon/cluster/leaders.h"

#include "daemon/cluster/surprise.h"
#include "daemon/math/parallel.h"
#include "daemon/math/series.h"

/* A page leans on another when one path through both holds this share of its sessions. */
constexpr double SHARED_SESSIONS = 0.35;

/* A path that departs from its anchor's curve by this much, in nats, leads a family of its own. */
constexpr int OWN_CURVE_SURPRISE = 7;

constexpr uint32_t NO_ANCHOR = UINT32_MAX;

typedef struct {
    const ClusterInput *input;
    const double *baseline;
    Leaders *found;
    double *totals;
    uint32_t *anchors; /* per path: an earlier path that has most of its sessions, or NO_ANCHOR */
} Search;

/* For each path, the one-page path of its last page; itself when that is not tracked. */
static uint32_t *find_page_paths(const ClusterInput *input)
{
    uint32_t *page_paths = g_new(uint32_t, input->path_count);
    g_autoptr(GHashTable) by_page = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (uint32_t path = 0; path < input->path_count; path++) {
        if (input->parents[path] < 0)
            g_hash_table_insert(by_page, (void *)&input->pages[path], &page_paths[path]);
        const uint32_t *found = g_hash_table_lookup(by_page, &input->pages[path]);
        page_paths[path] = found ? (uint32_t)(found - page_paths) : path;
    }
    return page_paths;
}

/* A longer path's sessions all support its parent and its last page: the rarer of the two says
 * more about it. Two pages are tied by the busiest path that goes from one to the other. */
static void find_anchors(const Search *search)
{
    const ClusterInput *input = search->input;
    g_autofree uint32_t *page_paths = find_page_paths(input);
    for (uint32_t path = 0; path < input->path_count; path++) {
        search->anchors[path] = NO_ANCHOR;
        if (input->parents[path] < 0)
            continue;
        uint32_t parent = (uint32_t)input->parents[path], page = page_paths[path];
        search->anchors[path] = page < path ? MAX(parent, page) : parent;
        uint32_t busier = MIN(page, page_paths[parent]), quieter = MAX(page, page_paths[parent]);
        if (busier < quieter && search->anchors[quieter] == NO_ANCHOR &&
            search->totals[path] >= SHARED_SESSIONS * search->totals[quieter])
            search->anchors[quieter] = busier;
    }
}

static void release_if_different(size_t path, [[maybe_unused]] unsigned worker, void *context)
{
    const Search *search = context;
    uint32_t anchor = search->anchors[path];
    if (anchor == NO_ANCHOR)
        return;
    size_t days = search->input->day_count;
    const float *counts = points_row(search->found->counts, anchor);
    g_autofree double *shares = g_new(double, days);
    double prior = (double)days / 2; /* sessions, so that no day is ruled out */
    for (size_t day = 0; day < days; day++)
        shares[day] =
            (counts[day] + prior * search->baseline[day]) / (search->totals[anchor] + prior);
    if (surprise_of(search->input, points_row(search->found->counts, path), shares, DAILY_WOBBLE) >
        OWN_CURVE_SURPRISE)
        search->anchors[path] = NO_ANCHOR;
}

static void measure_leader(size_t index, [[maybe_unused]] unsigned worker, void *context)
{
    const Search *search = context;
    Leader *leader = &search->found->leaders[index];
    const float *counts = leaders_counts(search->found, index);
    leader->surprise = surprise_of(search->input, counts, search->baseline, DAILY_WOBBLE);
    leader->excess = surprise_excess(counts, search->baseline, search->input->day_count);
}

static void copy_counts(size_t path, double *values, const void *context)
{
    const Search *search = context;
    size_t days = search->input->day_count;
    const uint32_t *counts = search->input->counts + path * days;
    for (size_t day = 0; day < days; day++)
        values[day] = counts[day];
    search->totals[path] = series_sessions(counts, days);
}

Leaders *leaders_find(const ClusterInput *input, const double *baseline)
{
    size_t paths = input->path_count, days = input->day_count;
    Leaders *found = g_new(Leaders, 1);
    *found = (Leaders){.leaders = g_new(Leader, paths), .leader_of = g_new(uint32_t, paths)};
    g_autofree double *totals = g_new(double, paths);
    g_autofree uint32_t *anchors = g_new(uint32_t, paths);
    Search search = {input, baseline, found, totals, anchors};
    found->counts = points_make(paths, days, days, copy_counts, &search);
    find_anchors(&search);
    parallel_for(paths, release_if_different, &search);

    for (uint32_t path = 0; path < paths; path++) {
        if (anchors[path] == NO_ANCHOR) {
            found->leader_of[path] = (uint32_t)found->count;
            found->leaders[found->count++] = (Leader){.path = path, .total = totals[path]};
        } else {
            found->leader_of[path] = found->leader_of[anchors[path]];
        }
        found->leaders[found->leader_of[path]].family++;
    }
    parallel_for(found->count, measure_leader, &search);
    return found;
}

void leaders_free(Leaders *leaders)
{
    g_free(leaders->leaders);
    g_free(leaders->leader_of);
    points_free(leaders->counts);
    g_free(leaders);
}
