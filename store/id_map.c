#include "store/id_map.h"

#include <glib.h>
#include <string.h>

constexpr int FIRST_SLOTS = 256;

/* A second step of a look-up is a branch that the processor does not foresee, so a map is kept
 * sparse for as long as that costs little memory. */
constexpr unsigned SPARSE_SLOTS = 1 << 16;

static void empty_slots(IdMap *map)
{
    memset(map->slots, 0xff, ((size_t)map->mask + 1) * sizeof *map->slots);
}

static void resize(IdMap *map, size_t slots)
{
    map->mask = (uint32_t)(slots - 1);
    map->ids = g_renew(uint64_t, map->ids, slots / 2);
    g_free(map->slots);
    map->slots = g_new(uint32_t, slots);
    empty_slots(map);
    for (uint32_t number = 0; number < map->count; number++)
        *id_map_slot(map, map->ids[number]) = number;
}

void id_map_init(IdMap *map)
{
    *map = (IdMap){};
    resize(map, FIRST_SLOTS);
}

void id_map_destroy(IdMap *map)
{
    g_free(map->ids);
    g_free(map->slots);
}

void id_map_clear(IdMap *map)
{
    map->count = 0;
    empty_slots(map);
}

uint32_t id_map_insert(IdMap *map, uint32_t *slot, uint64_t id)
{
    uint32_t number = map->count++;
    map->ids[number] = id;
    *slot = number;
    if (map->count > map->mask / (map->mask < SPARSE_SLOTS ? 8 : 2))
        resize(map, 2 * ((size_t)map->mask + 1));
    return number;
}
