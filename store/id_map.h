/* Gives each distinct 64-bit hash a small number, in order of first appearance.
 * Threads may share one for as long as they only find. */
#pragma once

#include <stddef.h>
#include <stdint.h>

constexpr uint32_t ID_MAP_ABSENT = UINT32_MAX;

typedef struct {
    uint64_t *ids; /* by number */
    uint32_t count;

    uint32_t *slots; /* a number, or ID_MAP_ABSENT */
    uint32_t mask;
} IdMap;

void id_map_init(IdMap *map);
void id_map_destroy(IdMap *map);
void id_map_clear(IdMap *map);

/* The slow half of id_map_intern. */
uint32_t id_map_insert(IdMap *map, uint32_t *slot, uint64_t id);

static inline uint32_t *id_map_slot(const IdMap *map, uint64_t id)
{
    for (uint32_t i = (uint32_t)((id * UINT64_C(0x9e3779b97f4a7c15)) >> 32);; i++) {
        uint32_t *slot = &map->slots[i & map->mask];
        if (*slot == ID_MAP_ABSENT || map->ids[*slot] == id)
            return slot;
    }
}

/* The id's number, or ID_MAP_ABSENT. */
static inline uint32_t id_map_find(const IdMap *map, uint64_t id)
{
    return *id_map_slot(map, id);
}

/* The id's number. It is `count - 1` afterwards when the id is new. */
static inline uint32_t id_map_intern(IdMap *map, uint64_t id)
{
    uint32_t *slot = id_map_slot(map, id);
    return *slot != ID_MAP_ABSENT ? *slot : id_map_insert(map, slot, id);
}
