#include "tools/trace/hooks/gomp_maps.h"

#include <stdlib.h>

#include "tools/trace/record/data.h"

/* GCC's gomp_map_kind: two bits for the direction, and the rest for what else it is. */
enum { TO = 1, FROM = 2, DIRECTION = TO | FROM };
enum { PLAIN = 0, ALWAYS = 0x10, IMPLICIT = 0x60, ALWAYS_PRESENT = 0x94 };
enum { DELETE = 0x07, FIRSTPRIVATE = 0x0c, RELEASE = 0x17 };

/* The other kinds are pointers, Fortran's descriptors and values that are passed as they are. */
static bool describe(unsigned kind, struct map *map) {
    const unsigned sort = kind & ~(unsigned)DIRECTION;
    map->is_private = kind == FIRSTPRIVATE;
    map->always = (sort == ALWAYS || sort == ALWAYS_PRESENT) && kind & DIRECTION;
    const bool copies = map->always || sort == PLAIN || sort == IMPLICIT;
    map->to = (copies && kind & TO) || map->is_private;
    map->from = copies && kind & FROM;
    return copies || map->is_private || kind == DELETE || kind == RELEASE;
}

struct maps *maps_read(const struct routines *routines, int device, struct clauses clauses) {
    if (!clauses.count || device < 0 || device >= routines->device_count()) {
        return NULL;
    }
    struct maps *maps = malloc(sizeof *maps + clauses.count * sizeof *maps->each);
    if (!maps) {
        return NULL;
    }
    *maps = (struct maps){routines, device};
    for (size_t i = 0; i < clauses.count; i++) {
        struct map map = {clauses.addresses[i], clauses.sizes[i]};
        if (describe(clauses.kinds[i] & 0xff, &map) && map.address && map.bytes) {
            map.was_present = !map.is_private && routines->is_present(map.address, device);
            maps->each[maps->count++] = map;
        }
    }
    return maps;
}

#define EACH_MAP(map, maps)                                                                        \
    for (const struct map *map = (maps) ? (maps)->each : NULL;                                     \
         map && map < (maps)->each + (maps)->count; map++)

void maps_enter(const struct maps *maps) {
    EACH_MAP(map, maps) {
        if (!map->was_present && !map->is_private) {
            data_mapped(maps->device, map->address, map->bytes);
        }
        if (map->to && (map->always || !map->was_present)) {
            data_sent(maps->device, map->address, map->bytes);
        }
    }
}

void maps_update(const struct maps *maps) {
    EACH_MAP(map, maps) {
        if (map->was_present) {
            (map->to ? data_sent : data_fetched)(maps->device, map->address, map->bytes);
        }
    }
}

static bool is_gone(const struct maps *maps, const struct map *map) {
    return !maps->routines->is_present(map->address, maps->device);
}

static void leave(const struct maps *maps, const struct map *map, bool is_released) {
    if (map->from && (map->always || is_released)) {
        data_fetched(maps->device, map->address, map->bytes);
    }
    if (is_released) {
        data_released(maps->device, map->address);
    }
}

/* Counts of references may change within a data region, so the runtime is asked again. */
void maps_leave(const struct maps *maps, bool is_deferred) {
    EACH_MAP(map, maps) {
        if (!map->is_private) {
            leave(maps, map, is_deferred ? !map->was_present : is_gone(maps, map));
        }
    }
}

void maps_exit(const struct maps *maps, bool is_deferred) {
    EACH_MAP(map, maps) {
        if (map->was_present) {
            leave(maps, map, is_deferred || is_gone(maps, map));
        }
    }
}
