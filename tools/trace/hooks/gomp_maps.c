#include "tools/trace/hooks/gomp_maps.h"

#include <stdint.h>
#include <stdlib.h>

#include "tools/trace/check/check.h"
#include "tools/trace/record/data.h"
#include "tools/trace/record/invocation.h"

/* GCC's gomp_map_kind: two bits for the direction, and the rest for what else it is. */
enum { TO = 1, FROM = 2, DIRECTION = TO | FROM };
enum { PLAIN = 0, ALWAYS = 0x10, IMPLICIT = 0x60, ALWAYS_PRESENT = 0x94 };
enum { PRESENT = 0x06, DELETE = 0x07, POINTER = 0x0f, RELEASE = 0x17 };

/* The other kinds are pointers, Fortran's descriptors and values that are passed as they are. */
static bool describe(unsigned kind, struct map *map) {
    const unsigned sort = kind & ~(unsigned)DIRECTION;
    map->is_private = kind == GOMP_PRIVATE;
    map->always = (sort == ALWAYS || sort == ALWAYS_PRESENT) && kind & DIRECTION;
    const bool copies = map->always || sort == PLAIN || sort == IMPLICIT;
    map->to = (copies && kind & TO) || map->is_private;
    map->from = copies && kind & FROM;
    return copies || map->is_private || kind == DELETE || kind == RELEASE;
}

/* From GCC 16, a clause with an iterator has SIZE_MAX for its size, and the address of a table: a
 * count, and then an address and a size for each of its maps. A pointer's size is a bias, which may
 * have the same value. */
static const uintptr_t *iterator_of(struct clauses clauses, size_t index) {
    const bool is_data = describe(clauses.kinds[index] & GOMP_KIND, &(struct map){0});
    return is_data && clauses.sizes[index] == SIZE_MAX ? clauses.addresses[index] : NULL;
}

static struct item read_item(const void *list, size_t index) {
    const struct clauses *clauses = list;
    const unsigned kind = clauses->kinds[index] & GOMP_KIND, sort = kind & ~(unsigned)DIRECTION;
    struct map map = {clauses->addresses[index], clauses->sizes[index]};
    const bool is_data = (describe(kind, &map) || kind == PRESENT) && map.address && map.bytes &&
                         map.bytes <= PTRDIFF_MAX;
    const enum item_kind of_data = map.is_private ? ITEM_PRIVATE : ITEM_DATA;
    const enum item_kind other = kind == POINTER      ? ITEM_POINTER
                                 : kind == GOMP_VALUE ? ITEM_VALUE
                                                      : ITEM_OTHER;
    return (struct item){
        .kind = is_data ? of_data : other,
        .start = map.address,
        .bytes = map.bytes,
        .to = map.to,
        .from = map.from,
        .always = map.always,
        .is_implicit = sort == IMPLICIT,
        .needs_present = kind == PRESENT || sort == ALWAYS_PRESENT,
        .padding = is_data ? ((size_t)1 << (clauses->kinds[index] >> 8) % 32) - 1 : 0,
    };
}

struct items gomp_items(const struct clauses *clauses) {
    return (struct items){clauses->count, clauses, read_item};
}

static void add(struct maps *maps, unsigned kind, const void *address, size_t bytes) {
    struct map map = {address, bytes};
    if (describe(kind & GOMP_KIND, &map) && address && bytes && bytes <= PTRDIFF_MAX) {
        map.was_present = !map.is_private && maps->routines->is_present(address, maps->device);
        maps->each[maps->count++] = map;
    }
}

struct maps *maps_read(const struct routines *routines, int device, struct clauses clauses) {
    if (!clauses.count || device < 0 || device >= routines->device_count()) {
        return NULL;
    }
    size_t most = 0;
    for (size_t i = 0; i < clauses.count; i++) {
        const uintptr_t *table = iterator_of(clauses, i);
        most += table ? table[0] : 1;
    }
    struct maps *maps = malloc(sizeof *maps + most * sizeof *maps->each);
    if (!maps) {
        return NULL;
    }
    *maps = (struct maps){routines, device};
    for (size_t i = 0; i < clauses.count; i++) {
        const uintptr_t *table = iterator_of(clauses, i);
        if (!table) {
            add(maps, clauses.kinds[i], clauses.addresses[i], clauses.sizes[i]);
        }
        for (size_t at = 0; table && at < table[0]; at++) {
            add(maps, clauses.kinds[i], ((void *const *)table)[1 + 2 * at], table[2 + 2 * at]);
        }
    }
    return maps;
}

#define EACH_MAP(map, maps)                                                                        \
    for (const struct map *map = (maps) ? (maps)->each : NULL;                                     \
         map && map < (maps)->each + (maps)->count; map++)

/* The driver's calls show each copy with its place on the GPU. Without CUPTI, the host's address
 * stands for that, and the data of a deferred construct is not there yet. */
static bool is_only_witness(void) {
    const bool has_cupti = ledger_lock()->tracing == CUPTI_TRACES;
    ledger_unlock();
    return !has_cupti && !invocation_current()->is_deferred;
}

static void send_map(const struct maps *maps, const struct map *map) {
    data_sent(map->address, map->bytes);
    check_note(DATA_SENT, map->is_private ? NULL : map->address, NULL, map->bytes);
    data_used(maps->device, &map->address, 1);
    if (is_only_witness() && !map->is_private) {
        repeats_sending((struct copy){maps->device, map->address, map->address, map->bytes}, false);
    }
}

static void fetch_map(const struct maps *maps, const struct map *map) {
    data_fetched(map->address, map->bytes);
    check_note(DATA_FETCHED, map->address, NULL, map->bytes);
    data_used(maps->device, &map->address, 1);
    if (is_only_witness()) {
        invocation_fetching(invocation_current(),
                            (struct copy){maps->device, map->address, map->address, map->bytes});
    }
}

void maps_enter(const struct maps *maps) {
    EACH_MAP(map, maps) {
        if (map->was_present) {
            data_used(maps->device, &map->address, 1);
        } else if (!map->is_private) {
            data_mapped(maps->device, map->address, NULL, map->bytes);
            check_note(DATA_MAPPED, map->address, NULL, map->bytes);
        }
        if (map->to && (map->always || !map->was_present)) {
            send_map(maps, map);
        }
    }
}

void maps_update(const struct maps *maps) {
    EACH_MAP(map, maps) {
        if (map->was_present) {
            (map->to ? send_map : fetch_map)(maps, map);
        }
    }
}

static bool is_gone(const struct maps *maps, const struct map *map) {
    return !maps->routines->is_present(map->address, maps->device);
}

static void leave(const struct maps *maps, const struct map *map, bool is_released) {
    if (map->from && (map->always || is_released)) {
        fetch_map(maps, map);
    }
    if (is_released) {
        check_note(DATA_RELEASED, map->address, NULL, 1);
        invocation_fetched(invocation_current());
        repeats_releasing(maps->device, map->address, data_released(maps->device, map->address),
                          false);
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
