/* Short stand-ins for long rows, which rule out most pairs cheaply and never a near one. */
#pragma once

#include "daemon/cluster/points.h"

/* The rows are put in an order in which each tile of this many lies close together. */
constexpr int TILE = 32;

/* Fewer are not worth a thread. */
constexpr int TILES_PER_TASK = 8;

typedef struct Sketch Sketch;

/* Of the rows of `points` at `indexes`, which it puts in the order of the tiles. Two rows are near
 * when distance_block finds them `epsilon` or less apart. */
Sketch *sketch_new(const Points *points, uint32_t *indexes, size_t count, double epsilon);
void sketch_free(Sketch *sketch);

/* After false, no row of one tile is near a row of the other. */
bool sketch_may_touch(const Sketch *sketch, size_t left, size_t right);

/* Sets near[i], for each row i of the tile `left`, to a bit for each row of the tile `right` that
 * may be near it. False when there is none. */
bool sketch_find_near(const Sketch *sketch, size_t left, size_t right, uint32_t near[TILE]);

/* Only the last tile of `count` rows may be short. */
static inline size_t tile_size(size_t count, size_t tile)
{
    return MIN(TILE, count - tile * TILE);
}
