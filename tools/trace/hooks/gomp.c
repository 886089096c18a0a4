/* The calls that GCC makes for each construct. */
#include <stdlib.h>

#include "tools/trace/hooks/gomp_maps.h"
#include "tools/trace/record/data.h"
#include "tools/trace/record/invocation.h"

enum { DEFAULT_DEVICE = -1, HOST_FALLBACK = -2, DEFAULT_OF_OPENMP_6_1 = -5 };
enum { NOWAIT = 1, EXIT_DATA = 2 };
enum { DEEPEST = 256 };

/* The end of a data region names nothing: it ends this thread's innermost one. */
static _Thread_local struct data_region {
    struct site *site;
    struct maps *maps;
} data_regions[DEEPEST];
static _Thread_local int depth;

static struct place place_of(enum construct construct, const struct routines *routines, int device,
                             const void *address) {
    const bool is_default = device == DEFAULT_DEVICE || device == DEFAULT_OF_OPENMP_6_1;
    return (struct place){construct, GOMP, is_default ? routines->default_device() : device,
                          address};
}

/* libgomp maps each kernel's host function to the kernel, as it does with data. */
static enum outcome outcome_of(const struct routines *routines, struct place place) {
    const int count = routines->device_count();
    if (!count || place.device == HOST_FALLBACK) {
        return count ? IF_CLAUSE : NO_DEVICES;
    }
    if (place.device < 0 || place.device >= count) {
        return NO_SUCH_DEVICE;
    }
    return routines->is_present(place.address, place.device) ? ON_DEVICE : NO_KERNEL;
}

HOOK void GOMP_target_ext(int device, void (*function)(void *), size_t count, void **addresses,
                          size_t *sizes, unsigned short *kinds, unsigned flags, void **depend,
                          void **arguments) {
    FIND_ORIGINAL(GOMP_target_ext);
    const struct routines *routines = routines_of(GOMP, original);
    const struct place place = place_of(TARGET, routines, device, function);
    struct invocation invocation;
    invocation_begin(&invocation, place, flags & NOWAIT);
    const enum outcome outcome = outcome_of(routines, place);
    const struct clauses clauses = {outcome == ON_DEVICE ? count : 0, addresses, sizes, kinds};
    struct maps *maps = maps_read(routines, place.device, clauses);
    invocation.is_deferred |= depend != NULL; /* other tasks may yet write its data */
    data_used(place.device, (const void *const *)addresses, clauses.count);
    maps_enter(maps);
    original(device, function, count, addresses, sizes, kinds, flags, depend, arguments);
    maps_leave(maps, flags & NOWAIT);
    free(maps);
    invocation_end(&invocation, outcome);
}

HOOK void GOMP_target_data_ext(int device, size_t count, void **addresses, size_t *sizes,
                               unsigned short *kinds) {
    FIND_ORIGINAL(GOMP_target_data_ext);
    const struct routines *routines = routines_of(GOMP, original);
    const struct place place = place_of(DATA, routines, device, CALLER);
    struct invocation invocation;
    invocation_begin(&invocation, place, false);
    if (depth++ < DEEPEST) {
        const struct clauses clauses = {count, addresses, sizes, kinds};
        struct maps *maps = maps_read(routines, place.device, clauses);
        maps_enter(maps);
        data_regions[depth - 1] = (struct data_region){invocation.site, maps};
    }
    original(device, count, addresses, sizes, kinds);
    invocation_end(&invocation, ON_DEVICE);
}

HOOK void GOMP_target_end_data(void) {
    FIND_ORIGINAL(GOMP_target_end_data);
    const bool is_kept = depth > 0 && depth <= DEEPEST;
    depth -= depth > 0;
    if (!is_kept) {
        original();
        return;
    }
    const struct data_region region = data_regions[depth];
    struct invocation invocation;
    invocation_resume(&invocation, region.site);
    original();
    maps_leave(region.maps, false);
    free(region.maps);
    invocation_end(&invocation, ON_DEVICE);
}

typedef void standalone(int device, size_t count, void **addresses, size_t *sizes,
                        unsigned short *kinds, unsigned flags, void **depend);

/* libgomp defers these only if they have dependences. */
static void move_data(standalone *original, enum construct construct, const void *caller,
                      int device, struct clauses clauses, unsigned flags, void **depend) {
    const struct routines *routines = routines_of(GOMP, original);
    const struct place place = place_of(construct, routines, device, caller);
    const bool is_deferred = depend && flags & NOWAIT;
    struct invocation invocation;
    invocation_begin(&invocation, place, is_deferred);
    invocation.is_deferred |= depend != NULL;
    struct maps *maps = maps_read(routines, place.device, clauses);
    if (construct != DATA_END) {
        (construct == UPDATE ? maps_update : maps_enter)(maps);
    }
    original(device, clauses.count, clauses.addresses, clauses.sizes, clauses.kinds, flags, depend);
    if (construct == DATA_END) {
        maps_exit(maps, is_deferred);
    }
    free(maps);
    invocation_end(&invocation, ON_DEVICE);
}

HOOK void GOMP_target_update_ext(int device, size_t count, void **addresses, size_t *sizes,
                                 unsigned short *kinds, unsigned flags, void **depend) {
    FIND_ORIGINAL(GOMP_target_update_ext);
    const struct clauses clauses = {count, addresses, sizes, kinds};
    move_data(original, UPDATE, CALLER, device, clauses, flags, depend);
}

HOOK void GOMP_target_enter_exit_data(int device, size_t count, void **addresses, size_t *sizes,
                                      unsigned short *kinds, unsigned flags, void **depend) {
    FIND_ORIGINAL(GOMP_target_enter_exit_data);
    const struct clauses clauses = {count, addresses, sizes, kinds};
    move_data(original, flags & EXIT_DATA ? DATA_END : DATA, CALLER, device, clauses, flags,
              depend);
}
