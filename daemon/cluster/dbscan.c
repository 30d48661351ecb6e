/* Equal rows collapse into weighted ones. A sweep over the pairs of tiles then counts neighbours,
 * and joins the rows that are core by then. A second goes back to where some were not. Only pairs
 * whose sketches are near, and which are not joined yet, are measured in full. */
#include "daemon/cluster/dbscan.h"

#include <math.h>
#include <string.h>

#include "daemon/cluster/sketch.h"
#include "daemon/math/distance.h"
#include "daemon/math/parallel.h"

constexpr uint64_t NO_CORE = UINT64_MAX;

typedef struct {
    const Density *density;
    float limit;     /* epsilon squared */
    Points *rows;    /* distinct, in the order of the tiles */
    uint32_t *ranks; /* per row: its place when they are sorted, which settles ties */
    uint32_t *row_by_rank;
    uint32_t *weights;
    Sketch *sketch;
    DistanceTable *table;
    size_t tile_count;
    bool counting;                /* in the first sweep */
    GArray **unfinished;          /* per tile: the size_t tiles to go back to */
    _Atomic uint32_t *neighbours; /* exact only below min_points */
    _Atomic uint32_t *parents;    /* a union-find forest over the core rows */
    _Atomic uint64_t *nearest;    /* for other rows: squared distance above, a core's rank below */
} Sweep;

static int compare_rows(const void *first, const void *second, void *context)
{
    const Points *points = context;
    const float *a = points_row(points, *(const uint32_t *)first);
    const float *b = points_row(points, *(const uint32_t *)second);
    for (size_t column = 0; column < points->width; column++)
        if (a[column] != b[column])
            return a[column] < b[column] ? -1 : 1;
    return 0;
}

/* Sets each point's rank among the distinct rows, and `firsts` to a point of each. Counts them. */
static size_t collapse(const Points *points, uint32_t *rank_of, uint32_t *firsts)
{
    for (size_t i = 0; i < points->count; i++)
        firsts[i] = (uint32_t)i;
    g_qsort_with_data(firsts, (int)points->count, sizeof *firsts, compare_rows, (void *)points);

    size_t distinct = 0;
    for (size_t i = 0; i < points->count; i++) {
        uint32_t point = firsts[i];
        if (distinct == 0 || compare_rows(&firsts[distinct - 1], &point, (void *)points) != 0)
            firsts[distinct++] = point;
        rank_of[point] = (uint32_t)(distinct - 1);
    }
    return distinct;
}

static void choose_rows(Sweep *sweep, const Points *points, uint32_t *rank_of)
{
    g_autofree uint32_t *firsts = g_new(uint32_t, points->count);
    size_t count = collapse(points, rank_of, firsts);
    sweep->sketch = sketch_new(points, firsts, count, sweep->density->epsilon);
    sweep->rows = points_select(points, firsts, count);
    sweep->ranks = g_new(uint32_t, count);
    sweep->row_by_rank = g_new(uint32_t, count);
    for (uint32_t row = 0; row < count; row++) {
        sweep->ranks[row] = rank_of[firsts[row]];
        sweep->row_by_rank[sweep->ranks[row]] = row;
    }
    sweep->weights = g_new0(uint32_t, count);
    for (size_t i = 0; i < points->count; i++)
        sweep->weights[sweep->row_by_rank[rank_of[i]]]++;
}

static void sweep_start(Sweep *sweep)
{
    const Points *rows = sweep->rows;
    sweep->table = distance_table_new(rows->rows, rows->count, rows->width, distance_best_kernel());
    sweep->tile_count = (rows->count + TILE - 1) / TILE;
    sweep->unfinished = g_new(GArray *, sweep->tile_count);
    for (size_t tile = 0; tile < sweep->tile_count; tile++)
        sweep->unfinished[tile] = g_array_new(false, false, sizeof(size_t));
    sweep->neighbours = g_malloc_n(rows->count, sizeof *sweep->neighbours);
    sweep->parents = g_malloc_n(rows->count, sizeof *sweep->parents);
    sweep->nearest = g_malloc_n(rows->count, sizeof *sweep->nearest);
    for (size_t row = 0; row < rows->count; row++) {
        atomic_init(&sweep->neighbours[row], sweep->weights[row]);
        atomic_init(&sweep->parents[row], (uint32_t)row);
        atomic_init(&sweep->nearest[row], NO_CORE);
    }
}

static void sweep_clear(Sweep *sweep)
{
    points_free(sweep->rows);
    g_free(sweep->ranks);
    g_free(sweep->row_by_rank);
    g_free(sweep->weights);
    sketch_free(sweep->sketch);
    distance_table_free(sweep->table);
    for (size_t tile = 0; tile < sweep->tile_count; tile++)
        g_array_unref(sweep->unfinished[tile]);
    g_free(sweep->unfinished);
    g_free((void *)sweep->neighbours);
    g_free((void *)sweep->parents);
    g_free((void *)sweep->nearest);
}

static bool stopped(const Sweep *sweep)
{
    return sweep->density->stop && *sweep->density->stop;
}

static bool is_core(const Sweep *sweep, size_t row)
{
    return sweep->neighbours[row] >= sweep->density->min_points;
}

/* A parent is always below its child, so threads that race here cannot make a cycle. */
static uint32_t find_root(Sweep *sweep, size_t row)
{
    for (;;) {
        uint32_t parent = sweep->parents[row], grandparent = sweep->parents[parent];
        if (parent == grandparent)
            return parent;
        sweep->parents[row] = grandparent;
        row = grandparent;
    }
}

static void unite(Sweep *sweep, size_t first, size_t second)
{
    for (;;) {
        uint32_t a = find_root(sweep, first), b = find_root(sweep, second), upper = MAX(a, b);
        if (a == b || atomic_compare_exchange_strong(&sweep->parents[upper], &upper, MIN(a, b)))
            return;
    }
}

static void offer_core(Sweep *sweep, size_t border, size_t core, float squared)
{
    /* The bits of floats that are not negative sort as the floats do. */
    uint32_t bits;
    memcpy(&bits, &squared, sizeof bits);
    uint64_t offer = (uint64_t)bits << 32 | sweep->ranks[core], best = sweep->nearest[border];
    while (offer < best && !atomic_compare_exchange_weak(&sweep->nearest[border], &best, offer))
        continue;
}

static void add_neighbour(Sweep *sweep, size_t row, size_t neighbour)
{
    if (!is_core(sweep, row))
        sweep->neighbours[row] += sweep->weights[neighbour];
}

/* Tells whether they are now joined. */
static bool meet_neighbours(Sweep *sweep, size_t a, size_t b, float squared)
{
    if (sweep->counting) {
        add_neighbour(sweep, a, b);
        add_neighbour(sweep, b, a);
    }
    bool a_core = is_core(sweep, a), b_core = is_core(sweep, b);
    if (a_core && b_core)
        unite(sweep, a, b);
    else if (a_core != b_core && !sweep->counting)
        offer_core(sweep, a_core ? b : a, a_core ? a : b, squared);
    return a_core && b_core;
}

/* Takes from `near`, a bit for each row from `first` on, those that are joined to `row`. */
static uint32_t without_joined(Sweep *sweep, size_t row, size_t first, uint32_t near)
{
    uint32_t root = near ? find_root(sweep, row) : 0;
    for (uint32_t rest = near; rest; rest &= rest - 1)
        if (find_root(sweep, first + (size_t)__builtin_ctz(rest)) == root)
            near ^= rest & -rest;
    return near;
}

/* Measures `count` rows from `first` on against those of the tile that `near` gives for each. False
 * when some neighbours are left unjoined. */
static bool meet_rows(Sweep *sweep, size_t first, size_t count, size_t tile, uint32_t *near)
{
    uint32_t any = 0;
    for (size_t i = 0; i < count; i++)
        any |= near[i] = without_joined(sweep, first + i, tile * TILE, near[i]);
    float squared[DISTANCE_QUERIES][TILE];
    if (!any || !distance_block(sweep->table, tile * TILE, TILE, points_row(sweep->rows, first),
                                count, sweep->limit, (float *)squared))
        return true;
    bool joined = true;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t rest = near[i]; rest; rest &= rest - 1) {
            size_t j = (size_t)__builtin_ctz(rest);
            if (squared[i][j] <= sweep->limit)
                joined &= meet_neighbours(sweep, first + i, tile * TILE + j, squared[i][j]);
        }
    }
    return joined;
}

static bool all_joined_to(Sweep *sweep, size_t tile, uint32_t root)
{
    for (size_t i = 0; i < tile_size(sweep->rows->count, tile); i++)
        if (find_root(sweep, tile * TILE + i) != root)
            return false;
    return true;
}

/* False when some neighbours are left unjoined. */
static bool meet_tiles(Sweep *sweep, size_t left, size_t right)
{
    uint32_t root = find_root(sweep, left * TILE), near[TILE];
    if ((all_joined_to(sweep, right, root) && all_joined_to(sweep, left, root)) ||
        !sketch_find_near(sweep->sketch, left, right, near))
        return true;
    size_t count = tile_size(sweep->rows->count, left);
    /* Within one tile, each pair is taken once. */
    for (size_t i = 0; i < count && left == right; i++)
        near[i] &= (UINT32_C(1) << i) - 1;
    bool joined = true;
    for (size_t i = 0; i < count; i += DISTANCE_QUERIES)
        joined &=
            meet_rows(sweep, left * TILE + i, MIN(DISTANCE_QUERIES, count - i), right, near + i);
    return joined;
}

/* Looks back, nearest first, since the tiles before it have had their rows joined. */
static void count_from_tile(size_t left, unsigned, void *context)
{
    Sweep *sweep = context;
    for (size_t right = left + 1; right-- > 0 && !stopped(sweep);)
        if (sketch_may_touch(sweep->sketch, left, right) && !meet_tiles(sweep, left, right))
            g_array_append_val(sweep->unfinished[left], right);
}

static void finish_tile(size_t left, unsigned, void *context)
{
    Sweep *sweep = context;
    for (guint i = 0; i < sweep->unfinished[left]->len && !stopped(sweep); i++)
        meet_tiles(sweep, left, g_array_index(sweep->unfinished[left], size_t, i));
}

static int32_t label_of(Sweep *sweep, size_t row)
{
    if (is_core(sweep, row))
        return (int32_t)find_root(sweep, row);
    uint64_t nearest = sweep->nearest[row];
    return nearest == NO_CORE ? NOISE
                              : (int32_t)find_root(sweep, sweep->row_by_rank[(uint32_t)nearest]);
}

Partition *dbscan(const Points *points, const Density *density, bool *core)
{
    Sweep sweep = {.density = density, .limit = (float)pow(density->epsilon, 2), .counting = true};
    g_autofree uint32_t *rank_of = g_new(uint32_t, points->count);
    choose_rows(&sweep, points, rank_of);
    sweep_start(&sweep);
    parallel_for_small(sweep.tile_count, TILES_PER_TASK, count_from_tile, &sweep);
    sweep.counting = false;
    parallel_for_small(sweep.tile_count, TILES_PER_TASK, finish_tile, &sweep);

    Partition *partition = partition_new(points->count);
    for (size_t i = 0; i < points->count; i++) {
        size_t row = sweep.row_by_rank[rank_of[i]];
        partition->labels[i] = label_of(&sweep, row);
        if (core)
            core[i] = is_core(&sweep, row);
    }
    partition_renumber(partition);
    sweep_clear(&sweep);
    return partition;
}
