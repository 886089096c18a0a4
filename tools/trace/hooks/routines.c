/* OpenMP's routines for device memory, under either runtime. */
#include "tools/trace/hooks/originals.h"
#include "tools/trace/record/data.h"
#include "tools/trace/record/folder.h"
#include "tools/trace/record/invocation.h"
#include "tools/trace/record/loaded_files.h"

/* One runtime answers them all. */
static enum runtime runtime_behind(const void *original) {
    static _Atomic enum runtime runtime;
    if (runtime == NO_RUNTIME) {
        runtime = runtime_with(original);
    }
    return runtime;
}

static bool is_traced_device(const void *original, int number) {
    return folder_is_given() && number >= 0 &&
           number < routines_of(runtime_behind(original), original)->device_count();
}

HOOK void *omp_target_alloc(size_t bytes, int device) {
    FIND_ORIGINAL(omp_target_alloc);
    if (!is_traced_device(original, device)) {
        return original(bytes, device);
    }
    struct invocation invocation;
    const struct place place = {ALLOCATION, runtime_behind(original), device, CALLER, __func__};
    invocation_begin(&invocation, place, false);
    void *memory = original(bytes, device);
    if (memory) {
        data_mapped(device, memory, NULL, bytes);
    }
    invocation_end(&invocation, ON_DEVICE);
    return memory;
}

HOOK void omp_target_free(void *memory, int device) {
    FIND_ORIGINAL(omp_target_free);
    if (folder_is_given()) {
        repeats_releasing(device, memory, data_released(device, memory), true);
    }
    original(memory, device);
}

struct transfer {
    const void *to, *from;
    int to_device, from_device;
    bool is_deferred, sends, fetches;
    struct invocation invocation;
};

/* A runtime may build one of these routines on another. Only the program's own call gets a row. */
static bool begin(struct transfer *it, const void *original, const void *caller, const char *name) {
    const struct invocation *outer = invocation_current();
    it->sends = is_traced_device(original, it->to_device);
    it->fetches = is_traced_device(original, it->from_device);
    if (!(it->sends || it->fetches) || !it->to || !it->from ||
        (outer && outer->site->construct == MEMCPY) || is_in_same_file(caller, original)) {
        return false;
    }
    const int device = it->sends ? it->to_device : it->from_device;
    const struct place place = {MEMCPY, runtime_behind(original), device, caller, name};
    invocation_begin(&it->invocation, place, it->is_deferred);
    data_used(it->to_device, &it->to, 1);
    data_used(it->from_device, &it->from, 1);
    return true;
}

static void end(struct transfer *it, size_t bytes) {
    if (it->sends && it->fetches) {
        repeats_expect_writes();
    } else if (it->sends) {
        data_sent(it->from, bytes);
    } else {
        data_fetched(it->to, bytes);
    }
    invocation_end(&it->invocation, ON_DEVICE);
}

static size_t volume_of(size_t element, int rank, const size_t *counts) {
    for (int i = 0; i < rank; i++) {
        element *= counts[i];
    }
    return element;
}

#define LINE_PARAMETERS size_t bytes, size_t to_offset, size_t from_offset
#define LINE_ARGUMENTS bytes, to_offset, from_offset
#define LINE_BYTES bytes

#define BOX_PARAMETERS                                                                             \
    size_t element, int rank, const size_t *counts, const size_t *to_offsets,                      \
        const size_t *from_offsets, const size_t *to_sides, const size_t *from_sides
#define BOX_ARGUMENTS element, rank, counts, to_offsets, from_offsets, to_sides, from_sides
#define BOX_BYTES volume_of(element, rank, counts)

#define NOW_PARAMETERS int to_device, int from_device
#define NOW_ARGUMENTS to_device, from_device
#define NOW_IS_DEFERRED false

#define LATER_PARAMETERS NOW_PARAMETERS, int dependence_count, void *dependences
#define LATER_ARGUMENTS NOW_ARGUMENTS, dependence_count, dependences
#define LATER_IS_DEFERRED true

#define COPY_HOOK(name, SHAPE, WHEN)                                                               \
    HOOK int name(void *to, const void *from, SHAPE##_PARAMETERS, WHEN##_PARAMETERS) {             \
        FIND_ORIGINAL(name);                                                                       \
        struct transfer transfer = {to, from, to_device, from_device, WHEN##_IS_DEFERRED};         \
        const bool is_counted = begin(&transfer, original, CALLER, #name);                         \
        const int failed = original(to, from, SHAPE##_ARGUMENTS, WHEN##_ARGUMENTS);                \
        if (is_counted) {                                                                          \
            end(&transfer, failed ? 0 : SHAPE##_BYTES);                                            \
        }                                                                                          \
        return failed;                                                                             \
    }

COPY_HOOK(omp_target_memcpy, LINE, NOW)
COPY_HOOK(omp_target_memcpy_async, LINE, LATER)
COPY_HOOK(omp_target_memcpy_rect, BOX, NOW)
COPY_HOOK(omp_target_memcpy_rect_async, BOX, LATER)
