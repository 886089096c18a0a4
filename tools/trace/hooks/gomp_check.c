#include "tools/trace/hooks/gomp_check.h"

#include <stdlib.h>

#include "tools/trace/record/invocation.h"

static void begin_region(const struct checked_call *call, struct clauses it) {
    static void *_Atomic kept;
    void (*begin)(int, size_t, void **, size_t *, unsigned short *) =
        original_function(&kept, "GOMP_target_data_ext", call->original);
    begin((int)call->site->device, it.count, it.addresses, it.sizes, it.kinds);
}

void gomp_end_regions(int count, const void *original) {
    static void *_Atomic kept;
    void (*end)(void) = original_function(&kept, "GOMP_target_end_data", original);
    while (count-- > 0) {
        end();
    }
}

void gomp_wait_for(void **dependences, const void *original) {
    static void *_Atomic kept;
    if (dependences) {
        ((void (*)(void **))original_function(&kept, "GOMP_taskwait_depend", original))(
            dependences);
    }
}

static void *device_address(const struct checked_call *call, const void *on_host) {
    if (!call->routines->is_present(on_host, (int)call->site->device)) {
        return NULL;
    }
    void *address = (void *)on_host;
    unsigned short kind = GOMP_USE_DEVICE_POINTER;
    begin_region(call, (struct clauses){1, &address, &(size_t){0}, &kind});
    gomp_end_regions(1, call->original);
    return address;
}

struct checked_call gomp_checked_call(const void *original) {
    const struct invocation *invocation = invocation_current();
    return (struct checked_call){routines_of(GOMP, original), device_address, original,
                                 invocation->site, invocation->items};
}

static bool stands_alone(struct items items, size_t index) {
    const struct item it = item_at(items, index);
    for (size_t i = 0; i < items.count; i++) {
        const struct item other = item_at(items, i);
        if (i != index && other.kind == ITEM_DATA && other.start < it.start + it.bytes &&
            it.start < other.start + other.bytes) {
            return false;
        }
    }
    return it.kind == ITEM_DATA && !it.needs_present;
}

int gomp_map_apart(const struct checked_call *call) {
    const struct clauses *all = call->items.clauses;
    int count = 0;
    for (size_t i = 0; i < all->count; i++) {
        if ((all->kinds[i] & GOMP_KIND) == GOMP_STRUCT ||
            (all->kinds[i] & GOMP_KIND) == GOMP_UNORDERED_STRUCT) {
            i += all->sizes[i]; /* the number of its members, which follow */
        } else if (stands_alone(call->items, i) &&
                   !call->routines->is_present(all->addresses[i], (int)call->site->device)) {
            begin_region(call,
                         (struct clauses){1, all->addresses + i, all->sizes + i, all->kinds + i});
            count++;
        }
    }
    return count;
}

/* A data region has no room for private data, and passes over a value. */
struct clauses gomp_before_kernel(const struct checked_call *call, int *regions) {
    const struct clauses *own = call->items.clauses;
    const struct clauses given = {own->count, (void **)calloc(own->count + 1, sizeof(void *)),
                                  own->sizes, calloc(own->count + 1, sizeof *own->kinds)};
    if (!given.addresses || !given.kinds) {
        abort();
    }
    for (size_t i = 0; i < own->count; i++) {
        given.addresses[i] = own->addresses[i];
        given.kinds[i] = (own->kinds[i] & GOMP_KIND) == GOMP_PRIVATE ? GOMP_VALUE : own->kinds[i];
    }
    *regions = gomp_map_apart(call) + 1;
    begin_region(call, given);
    const char *const *replaced = check_before_kernel();
    for (size_t i = 0; i < own->count; i++) {
        const bool is_pointer = replaced[i] && item_at(call->items, i).kind == ITEM_POINTER;
        given.addresses[i] = replaced[i] ? (void *)replaced[i] : own->addresses[i];
        given.kinds[i] = is_pointer ? GOMP_VALUE : own->kinds[i];
    }
    return given;
}

void gomp_after_kernel(const struct checked_call *call, struct clauses given, int regions) {
    check_after_kernel();
    gomp_end_regions(regions, call->original);
    free((void *)given.addresses);
    free(given.kinds);
}

/* The table has the start and end of the functions, and of the variables' addresses and sizes. A
 * size with its top bit set is that of a link. */
HOOK void GOMP_offload_register_ver(unsigned version, const void *table, int kind,
                                    const void *image) {
    FIND_ORIGINAL(GOMP_offload_register_ver);
    const intptr_t *const *parts = (const intptr_t *const *)table;
    for (const intptr_t *at = parts[2]; check_is_on() && at < parts[3]; at += 2) {
        check_declared(*(const void *const *)at, at[1] > 0 ? (size_t)at[1] : 0, NULL);
    }
    original(version, table, kind, image);
}
