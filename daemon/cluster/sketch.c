/* A row's sketch is the start of its discrete cosine transform. The whole transform keeps
 * distances, so a part can only shorten them, and a smoothed curve has most of its length there. */
#include "daemon/cluster/sketch.h"

#include <float.h>
#include <math.h>

#include "daemon/math/distance.h"
#include "daemon/math/parallel.h"
#include "daemon/math/series.h"

static_assert(TILE == DISTANCE_PANEL);

constexpr int MOST_WAVES = 64;
constexpr int ROWS_PER_WAVE = 8; /* few rows are compared sooner than they are sketched */

/* The tiles are cut, and bounded, along this many of the slowest waves. */
constexpr int BOX_WAVES = 8;

typedef struct {
    float low[BOX_WAVES], high[BOX_WAVES];
} Box;

struct Sketch {
    Points *rows;
    DistanceTable *table;
    Box *boxes;  /* per tile */
    float limit; /* on the squared distance of the sketches of near rows */
};

/* Waves at right angles to each other, all of one length. */
static DistanceTable *make_waves(size_t count, size_t width, double length)
{
    g_autoptr(Points) waves = points_new(count, width);
    for (size_t wave = 0; wave < count; wave++)
        for (size_t column = 0; column < width; column++)
            points_row(waves, wave)[column] =
                (float)(length * sqrt((wave ? 2.0 : 1.0) / (double)width) *
                        cos(G_PI * (double)(wave * (2 * column + 1)) / (double)(2 * width)));
    return distance_table_new(waves->rows, count, width, distance_best_kernel());
}

typedef struct {
    const Points *points;
    const uint32_t *indexes;
    const double *squared_lengths;
    double longest;
    const DistanceTable *waves; /* of that length */
    Points *sketches;
} Transform;

/* A dot product is (|a|^2 + |b|^2 - |a - b|^2) / 2. */
static void transform_tile(size_t tile, unsigned, void *context)
{
    const Transform *transform = context;
    size_t first = tile * TILE, waves = transform->sketches->width;
    g_autoptr(Points) rows = points_select(transform->points, transform->indexes + first,
                                           tile_size(transform->sketches->count, tile));
    distance_block(transform->waves, 0, waves, rows->rows, rows->count, INFINITY,
                   points_row(transform->sketches, first));
    for (size_t row = first; row < first + rows->count; row++) {
        double both = transform->squared_lengths[row] + transform->longest * transform->longest;
        float *sketch = points_row(transform->sketches, row);
        for (size_t wave = 0; wave < waves; wave++)
            sketch[wave] = (float)((both - sketch[wave]) / (2 * transform->longest));
    }
}

/* Rounding moves no value of the result by more than `error`. */
static Points *transform_rows(const Points *points, const uint32_t *indexes, size_t count,
                              double *error)
{
    g_autofree double *squared_lengths = g_new(double, count);
    double most = 1;
    for (size_t i = 0; i < count; i++) {
        squared_lengths[i] = series_squares(points_row(points, indexes[i]), points->width);
        most = MAX(most, squared_lengths[i]);
    }
    size_t wave_count = MIN(MIN(MOST_WAVES, points->width), count / ROWS_PER_WAVE + 1);
    g_autoptr(DistanceTable) waves = make_waves(wave_count, points->width, sqrt(most));
    Points *sketches = points_new(count, wave_count);
    parallel_for_small((count + TILE - 1) / TILE, TILES_PER_TASK, transform_tile,
                       &(Transform){points, indexes, squared_lengths, sqrt(most), waves, sketches});
    *error = (double)(points->width + 8) * FLT_EPSILON * sqrt(most);
    return sketches;
}

static Box box_around(const Points *sketches, const uint32_t *rows, size_t count)
{
    Box box = {};
    for (size_t i = 0; i < count; i++) {
        const float *sketch = points_row(sketches, rows[i]);
        for (size_t wave = 0; wave < MIN(BOX_WAVES, sketches->width); wave++) {
            box.low[wave] = i ? MIN(box.low[wave], sketch[wave]) : sketch[wave];
            box.high[wave] = i ? MAX(box.high[wave], sketch[wave]) : sketch[wave];
        }
    }
    return box;
}

/* Hoare's selection: no row before `middle` is left with more of the wave than one after it. */
static void split_at(const Points *sketches, size_t wave, uint32_t *rows, ptrdiff_t count,
                     ptrdiff_t middle)
{
    for (ptrdiff_t first = 0, last = count - 1; first < last;) {
        float pivot = points_row(sketches, rows[middle])[wave];
        ptrdiff_t up = first, down = last;
        while (up <= down) {
            while (points_row(sketches, rows[up])[wave] < pivot)
                up++;
            while (points_row(sketches, rows[down])[wave] > pivot)
                down--;
            if (up <= down) {
                uint32_t row = rows[up];
                rows[up++] = rows[down];
                rows[down--] = row;
            }
        }
        first = down < middle ? up : first;
        last = up > middle ? down : last;
    }
}

/* Halves the rows across their widest wave, as a k-d tree does, until tiles are left. */
static void arrange(const Points *sketches, uint32_t *rows, size_t count, Box *boxes)
{
    Box box = box_around(sketches, rows, count);
    if (count <= TILE) {
        *boxes = box;
        return;
    }
    size_t widest = 0, tiles = (count + TILE - 1) / TILE / 2;
    for (size_t wave = 1; wave < BOX_WAVES; wave++)
        if (box.high[wave] - box.low[wave] > box.high[widest] - box.low[widest])
            widest = wave;
    split_at(sketches, widest, rows, (ptrdiff_t)count, (ptrdiff_t)tiles * TILE);
    arrange(sketches, rows, tiles * TILE, boxes);
    arrange(sketches, rows + tiles * TILE, count - tiles * TILE, boxes + tiles);
}

Sketch *sketch_new(const Points *points, uint32_t *indexes, size_t count, double epsilon)
{
    double error;
    g_autoptr(Points) sketches = transform_rows(points, indexes, count, &error);
    g_autofree uint32_t *order = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    Sketch *sketch = g_new(Sketch, 1);
    sketch->boxes = g_new(Box, count / TILE + 1);
    arrange(sketches, order, count, sketch->boxes);
    sketch->rows = points_select(sketches, order, count);
    sketch->table =
        distance_table_new(sketch->rows->rows, count, sketches->width, distance_best_kernel());
    /* Both sketches may be off, and as much again covers the rounding of the distances. */
    sketch->limit = (float)pow(epsilon + 4 * error * sqrt((double)sketches->width), 2);

    g_autofree uint32_t *given = g_memdup2(indexes, count * sizeof *indexes);
    for (size_t i = 0; i < count; i++)
        indexes[i] = given[order[i]];
    return sketch;
}

void sketch_free(Sketch *sketch)
{
    points_free(sketch->rows);
    distance_table_free(sketch->table);
    g_free(sketch->boxes);
    g_free(sketch);
}

bool sketch_may_touch(const Sketch *sketch, size_t left, size_t right)
{
    const Box *a = &sketch->boxes[left], *b = &sketch->boxes[right];
    float squared = 0;
    for (size_t wave = 0; wave < BOX_WAVES; wave++) {
        float gap = MAX(MAX(a->low[wave] - b->high[wave], b->low[wave] - a->high[wave]), 0);
        squared += gap * gap;
    }
    return squared <= sketch->limit;
}

bool sketch_find_near(const Sketch *sketch, size_t left, size_t right, uint32_t near[TILE])
{
    const Points *rows = sketch->rows;
    return distance_within(sketch->table, right * TILE, tile_size(rows->count, right),
                           points_row(rows, left * TILE), tile_size(rows->count, left),
                           sketch->limit, near);
}
