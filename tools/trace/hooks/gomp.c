/* The calls that GCC makes for each construct. */
#include <stdlib.h>

#include "tools/trace/hooks/gomp_check.h"
#include "tools/trace/hooks/gomp_maps.h"
#include "tools/trace/hooks/gomp_shapes.h"
#include "tools/trace/record/data.h"
#include "tools/trace/record/folder.h"
#include "tools/trace/record/invocation.h"
#include "tools/trace/tune/pinning.h"
#include "tools/trace/tune/waiting.h"

enum { DEFAULT_DEVICE = -1, HOST_FALLBACK = -2, DEFAULT_OF_OPENMP_6_1 = -5 };
enum { NOWAIT = 1, EXIT_DATA = 2 };
enum { DEEPEST = 256 };

/* The end of a data region names nothing: it ends this thread's innermost one. */
static _Thread_local struct data_region {
    struct site *site;
    struct maps *maps;
    int apart; /* the regions that the check has opened around it */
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

/* A call of libgomp's, from just before it to just after it. */
struct call {
    const struct routines *routines;
    struct place place;
    struct clauses clauses;
    unsigned flags;
    void **depend;
    struct checked_call checked; /* with no site, unless the check is on */
    struct maps *maps;
    struct invocation invocation;
    int64_t start;
};

static bool is_checked(const struct routines *routines, int device) {
    return check_is_on() && device >= 0 && device < routines->device_count();
}

/* libgomp defers a data construct only if it has dependences. */
static bool is_deferred(const struct call *call) {
    return call->flags & NOWAIT && (call->depend || call->place.construct == TARGET);
}

static void prepare(struct call *call, const void *original, enum construct construct, int device,
                    const void *address) {
    call->routines = routines_of(GOMP, original);
    call->place = place_of(construct, call->routines, device, address);
    call->checked = (struct checked_call){.original = original};
    call->maps = NULL;
}

/* With dependences, other tasks may yet write its data. Asking for an outcome opens the device. */
static enum outcome begin(struct call *call, struct clauses clauses, unsigned flags,
                          void **depend) {
    const bool checks = is_checked(call->routines, call->place.device);
    gomp_wait_for(checks ? depend : NULL, call->checked.original);
    call->clauses = clauses;
    call->flags = checks ? flags & ~(unsigned)NOWAIT : flags;
    call->depend = checks ? NULL : depend;
    enum outcome outcome = ON_DEVICE;
    if (folder_is_given()) {
        invocation_begin(&call->invocation, call->place, is_deferred(call));
        call->invocation.is_deferred |= call->depend != NULL;
        outcome =
            call->place.construct == TARGET ? outcome_of(call->routines, call->place) : outcome;
        invocation_has_items(&call->invocation, gomp_items(&call->clauses));
        if (checks && outcome == ON_DEVICE) {
            call->checked = gomp_checked_call(call->checked.original);
            check_begin(&call->checked);
        }
        clauses.count = outcome == ON_DEVICE ? clauses.count : 0;
        call->maps = maps_read(call->routines, call->place.device, clauses);
        invocation_is_under_way();
    }
    if (call->place.construct == DATA && settings_given()->pins) {
        struct maps *maps = maps_read(call->routines, call->place.device, clauses);
        for (size_t i = 0; maps && i < maps->count; i++) {
            pinning_add(call->routines, maps->device, maps->each[i].address, maps->each[i].bytes);
        }
        free(maps);
    }
    call->start = waiting_begin();
    return outcome;
}

static void end(struct call *call, enum outcome outcome) {
    if (call->checked.site) {
        check_end();
    }
    waiting_end(call->start, call->place.device, false);
    if (folder_is_given()) {
        invocation_end(&call->invocation, outcome);
    }
}

HOOK void GOMP_target_ext(int device, void (*function)(void *), size_t count, void **addresses,
                          size_t *sizes, unsigned short *kinds, unsigned flags, void **depend,
                          void **arguments) {
    FIND_ORIGINAL(GOMP_target_ext);
    if (settings_given()->skips_kernels) {
        return;
    }
    struct call call;
    prepare(&call, original, TARGET, device, function);
    const struct clauses own = {count, addresses, sizes, kinds};
    const enum outcome outcome = begin(&call, own, flags, depend);
    call.invocation.sets_teams = gomp_shape_asked(arguments).teams;
    call.invocation.sets_threads = gomp_shape_asked(arguments).threads;
    if (call.maps) {
        data_used(call.place.device, (const void *const *)addresses, count);
    }
    maps_enter(call.maps);
    int regions = 0;
    const struct clauses given =
        call.checked.site ? gomp_before_kernel(&call.checked, &regions) : own;
    void *room[MOST_ARGUMENTS];
    original(device, function, count, given.addresses, sizes, given.kinds, call.flags, call.depend,
             gomp_reshaped(arguments, settings_shape(function), room));
    if (call.checked.site) {
        gomp_after_kernel(&call.checked, given, regions);
    }
    maps_leave(call.maps, is_deferred(&call));
    free(call.maps);
    end(&call, outcome);
}

HOOK void GOMP_target_data_ext(int device, size_t count, void **addresses, size_t *sizes,
                               unsigned short *kinds) {
    FIND_ORIGINAL(GOMP_target_data_ext);
    struct call call;
    prepare(&call, original, DATA, device, CALLER);
    const bool is_kept = folder_is_given() && depth++ < DEEPEST;
    begin(&call, (struct clauses){count, addresses, sizes, kinds}, 0, NULL);
    if (is_kept) {
        maps_enter(call.maps);
        const int apart = call.checked.site ? gomp_map_apart(&call.checked) : 0;
        data_regions[depth - 1] = (struct data_region){call.invocation.site, call.maps, apart};
    } else {
        free(call.maps);
    }
    original(device, count, addresses, sizes, kinds);
    end(&call, ON_DEVICE);
}

HOOK void GOMP_target_end_data(void) {
    FIND_ORIGINAL(GOMP_target_end_data);
    const bool is_kept = depth > 0 && depth <= DEEPEST;
    depth -= depth > 0;
    if (is_kept) {
        const struct data_region region = data_regions[depth];
        struct invocation invocation;
        invocation_resume(&invocation, region.site);
        const struct checked_call checked = gomp_checked_call(original);
        const bool checks = is_checked(checked.routines, (int)region.site->device);
        if (checks) {
            check_begin(&checked);
        }
        gomp_end_regions(1 + region.apart, original);
        maps_leave(region.maps, false);
        free(region.maps);
        if (checks) {
            check_end();
        }
        invocation_end(&invocation, ON_DEVICE);
    } else {
        original();
    }
    pinning_review(routines_of(GOMP, original), false);
}

typedef void standalone(int device, size_t count, void **addresses, size_t *sizes,
                        unsigned short *kinds, unsigned flags, void **depend);

static void move_data(standalone *original, enum construct construct, const void *caller,
                      int device, struct clauses clauses, unsigned flags, void **depend) {
    struct call call;
    prepare(&call, original, construct, device, caller);
    begin(&call, clauses, flags, depend);
    if (construct != DATA_END) {
        (construct == UPDATE ? maps_update : maps_enter)(call.maps);
    }
    original(device, clauses.count, clauses.addresses, clauses.sizes, clauses.kinds, call.flags,
             call.depend);
    if (construct == DATA_END) {
        maps_exit(call.maps, is_deferred(&call));
        pinning_review(call.routines, is_deferred(&call));
    }
    free(call.maps);
    end(&call, ON_DEVICE);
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
