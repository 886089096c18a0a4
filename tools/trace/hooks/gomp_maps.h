/* libgomp tells no tool what it copies. That follows from the map clauses, and what is present. */
#ifndef TRACE_GOMP_MAPS_H
#define TRACE_GOMP_MAPS_H

#include <stdbool.h>
#include <stddef.h>

#include "tools/trace/hooks/originals.h"
#include "tools/trace/record/items.h"

/* Some of GCC's gomp_map_kind, which a clause has in its low byte. The high one is its alignment.
 */
enum { GOMP_KIND = 0xff, GOMP_PRIVATE = 0x0c, GOMP_VALUE = 0x0d, GOMP_USE_DEVICE_POINTER = 0x0e };
enum { GOMP_STRUCT = 0x1c, GOMP_UNORDERED_STRUCT = 0x5c };

struct clauses {
    size_t count;
    void **addresses;
    size_t *sizes;
    unsigned short *kinds;
};

struct maps {
    const struct routines *routines;
    int device;
    size_t count;
    struct map {
        const void *address;
        size_t bytes;
        bool to, from, always, is_private, was_present;
    } each[];
};

struct items gomp_items(const struct clauses *clauses);

/* The clauses that name data, as things stand before the construct. Free it. With a device that
 * does not exist, or no memory, it is NULL, which the rest take for no clauses. */
struct maps *maps_read(const struct routines *routines, int device, struct clauses clauses);

void maps_enter(const struct maps *maps);
void maps_update(const struct maps *maps);

/* At the end of the construct that entered them. */
void maps_leave(const struct maps *maps, bool is_deferred);

/* After `exit data`. A deferred one is taken to release all that it names. */
void maps_exit(const struct maps *maps, bool is_deferred);

#endif
