/* Equal rows collapse into weighted ones. The pairs of those are then swept twice, tile by tile:
 * once to count neighbours, and once, only where there were any, to join core rows. */
#include "daemon/cluster/dbscan.h"

#include <math.h>
#include <string.h>

#include "daemon/math/distance.h"
#include "daemon/math/parallel.h"

constexpr int TILE =
    128; /* rows; two tiles of a year's signatures stay in the second-level cache */
constexpr uint64_t NO_CORE = UINT64_MAX;

typedef struct {
    const Density *density;
    float limit;  /* epsilon squared */
    Points *rows; /* distinct, and sorted */
    uint32_t *weights;
    DistanceTable *table;
    size_t tile_count;
    bool *near;                   /* per pair of tiles: it may hold neighbours */
    _Atomic uint32_t *neighbours; /* exact only below min_points */
    _Atomic uint32_t *parents;    /* a union-find forest over the core rows */
    _Atomic uint64_t *nearest;    /* for other rows: squared distance above, core row below */
} Sweep;

typedef struct {
    size_t first, count;
} Tile;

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

/* Sets the sweep's rows and weights, and the row that stands for each point. */
static void collapse(Sweep *sweep, const Points *points, uint32_t *row_of)
{
    g_autofree uint32_t *order = g_new(uint32_t, points->count);
    for (size_t i = 0; i < points->count; i++)
        order[i] = (uint32_t)i;
    g_qsort_with_data(order, (int)points->count, sizeof *order, compare_rows, (void *)points);

    size_t distinct = 0;
    sweep->weights = g_new0(uint32_t, points->count);
    for (size_t i = 0; i < points->count; i++) {
        uint32_t point = order[i];
        if (distinct == 0 || compare_rows(&order[distinct - 1], &point, (void *)points) != 0)
            order[distinct++] = point;
        row_of[point] = (uint32_t)(distinct - 1);
        sweep->weights[distinct - 1]++;
    }
    sweep->rows = points_select(points, order, distinct);
}

static void sweep_start(Sweep *sweep)
{
    const Points *rows = sweep->rows;
    sweep->table = distance_table_new(rows->rows, rows->count, rows->width, distance_best_kernel());
    sweep->tile_count = (rows->count + TILE - 1) / TILE;
    sweep->near = g_malloc0_n(sweep->tile_count, sweep->tile_count * sizeof(bool));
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
    distance_table_free(sweep->table);
    g_free(sweep->weights);
    g_free(sweep->near);
    g_free((void *)sweep->neighbours);
    g_free((void *)sweep->parents);
    g_free((void *)sweep->nearest);
}

static Tile tile_at(const Sweep *sweep, size_t index)
{
    return (Tile){index * TILE, MIN(TILE, sweep->rows->count - index * TILE)};
}

static bool stopped(const Sweep *sweep)
{
    return sweep->density->stop && *sweep->density->stop;
}

static bool is_core(const Sweep *sweep, size_t row)
{
    return sweep->neighbours[row] >= sweep->density->min_points;
}

static bool all_core(const Sweep *sweep, Tile tile)
{
    for (size_t i = 0; i < tile.count; i++)
        if (!is_core(sweep, tile.first + i))
            return false;
    return true;
}

/* Rows are sorted by their first column, so this also holds for every tile after `right`. */
static bool out_of_reach(const Sweep *sweep, Tile left, Tile right)
{
    float gap = points_row(sweep->rows, right.first)[0] -
                points_row(sweep->rows, left.first + left.count - 1)[0];
    return gap > 0 && gap * gap > sweep->limit;
}

static bool measure(const Sweep *sweep, Tile left, Tile right, float *squared)
{
    return distance_block(sweep->table, right.first, right.count,
                          points_row(sweep->rows, left.first), left.count, sweep->limit, squared);
}

/* Within one tile, each pair is taken once. */
static size_t first_partner(Tile left, Tile right, size_t i)
{
    return left.first == right.first ? i + 1 : 0;
}

static bool count_pairs(Sweep *sweep, Tile left, Tile right)
{
    float squared[TILE * TILE];
    if (!measure(sweep, left, right, squared))
        return false;
    uint32_t right_gains[TILE] = {};
    for (size_t i = 0; i < left.count; i++) {
        uint32_t gain = 0;
        for (size_t j = first_partner(left, right, i); j < right.count; j++) {
            if (squared[i * right.count + j] <= sweep->limit) {
                gain += sweep->weights[right.first + j];
                right_gains[j] += sweep->weights[left.first + i];
            }
        }
        sweep->neighbours[left.first + i] += gain;
    }
    for (size_t j = 0; j < right.count; j++)
        sweep->neighbours[right.first + j] += right_gains[j];
    return true;
}

static void count_from_tile(size_t index, [[maybe_unused]] unsigned worker, void *context)
{
    Sweep *sweep = context;
    Tile left = tile_at(sweep, index);
    for (size_t other = index; other < sweep->tile_count && !stopped(sweep); other++) {
        Tile right = tile_at(sweep, other);
        if (out_of_reach(sweep, left, right))
            break;
        sweep->near[index * sweep->tile_count + other] =
            (all_core(sweep, left) && all_core(sweep, right)) || count_pairs(sweep, left, right);
    }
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
    uint64_t offer = (uint64_t)bits << 32 | core, best = sweep->nearest[border];
    while (offer < best && !atomic_compare_exchange_weak(&sweep->nearest[border], &best, offer))
        continue;
}

static void join_neighbours(Sweep *sweep, size_t a, size_t b, float squared)
{
    if (is_core(sweep, a) && is_core(sweep, b))
        unite(sweep, a, b);
    else if (is_core(sweep, a))
        offer_core(sweep, b, a, squared);
    else if (is_core(sweep, b))
        offer_core(sweep, a, b, squared);
}

static void join_pairs(Sweep *sweep, Tile left, Tile right)
{
    float squared[TILE * TILE];
    if (!measure(sweep, left, right, squared))
        return;
    for (size_t i = 0; i < left.count; i++)
        for (size_t j = first_partner(left, right, i); j < right.count; j++)
            if (squared[i * right.count + j] <= sweep->limit)
                join_neighbours(sweep, left.first + i, right.first + j,
                                squared[i * right.count + j]);
}

static bool all_joined_to(Sweep *sweep, Tile tile, uint32_t root)
{
    for (size_t i = 0; i < tile.count; i++)
        if (find_root(sweep, tile.first + i) != root)
            return false;
    return true;
}

static void join_from_tile(size_t index, [[maybe_unused]] unsigned worker, void *context)
{
    Sweep *sweep = context;
    Tile left = tile_at(sweep, index);
    for (size_t other = index; other < sweep->tile_count && !stopped(sweep); other++) {
        if (!sweep->near[index * sweep->tile_count + other])
            continue;
        Tile right = tile_at(sweep, other);
        uint32_t root = find_root(sweep, left.first);
        if (!all_joined_to(sweep, left, root) || !all_joined_to(sweep, right, root))
            join_pairs(sweep, left, right);
    }
}

static int32_t label_of(Sweep *sweep, size_t row)
{
    if (is_core(sweep, row))
        return (int32_t)find_root(sweep, row);
    uint64_t nearest = sweep->nearest[row];
    return nearest == NO_CORE ? NOISE : (int32_t)find_root(sweep, (uint32_t)nearest);
}

Partition *dbscan(const Points *points, const Density *density, bool *core)
{
    Sweep sweep = {.density = density, .limit = (float)pow(density->epsilon, 2)};
    g_autofree uint32_t *row_of = g_new(uint32_t, points->count);
    collapse(&sweep, points, row_of);
    sweep_start(&sweep);
    parallel_for(sweep.tile_count, count_from_tile, &sweep);
    parallel_for(sweep.tile_count, join_from_tile, &sweep);

    Partition *partition = partition_new(points->count);
    for (size_t i = 0; i < points->count; i++) {
        partition->labels[i] = label_of(&sweep, row_of[i]);
        if (core)
            core[i] = is_core(&sweep, row_of[i]);
    }
    partition_renumber(partition);
    sweep_clear(&sweep);
    return partition;
}
