/* The calls that Clang makes for each construct, from release 15 on. */
#include "tools/trace/hooks/llvm.h"

#include "tools/trace/hooks/originals.h"
#include "tools/trace/record/data.h"
#include "tools/trace/record/invocation.h"

enum { DEFAULT_DEVICE = -1, NOWAIT = 1 };

struct kernel_arguments { /* KernelArgsTy, which has `flags` from version 2 on */
    uint32_t version, count;
    const void *const *bases, *const *starts;
    void *other_lists[4];
    uint64_t trip_count, flags;
};

static struct place place_of(enum construct construct, const struct location *location,
                             int64_t device, const void *address, const void *original) {
    const int number =
        device == DEFAULT_DEVICE ? routines_of(LLVM, original)->default_device() : (int)device;
    return (struct place){construct, LLVM, number, address, location_source(location)};
}

static enum outcome outcome_at(struct place place, const void *original) {
    const int count = routines_of(LLVM, original)->device_count();
    const bool exists = place.device >= 0 && place.device < count;
    return exists ? ON_DEVICE : count ? NO_SUCH_DEVICE : NO_DEVICES;
}

/* Anything but 0 makes the caller run the region on the host. */
HOOK int __tgt_target_kernel(struct location *location, int64_t device, int32_t teams,
                             int32_t threads, void *kernel, struct kernel_arguments *arguments) {
    FIND_ORIGINAL(__tgt_target_kernel);
    const struct place place = place_of(TARGET, location, device, kernel, original);
    struct invocation invocation;
    invocation_begin(&invocation, place, arguments->version >= 2 && arguments->flags & NOWAIT);
    data_used(place.device, arguments->starts, arguments->starts ? arguments->count : 0);
    const int failed = original(location, device, teams, threads, kernel, arguments);
    const enum outcome outcome = failed ? outcome_at(place, original) : ON_DEVICE;
    invocation_end(&invocation, failed && outcome == ON_DEVICE ? NO_KERNEL : outcome);
    return failed;
}

#define MAP_PARAMETERS                                                                             \
    struct location *location, int64_t device, int32_t count, void *bases, void *starts,           \
        void *sizes, void *kinds, void *names, void *mappers
#define MAP_ARGUMENTS location, device, count, bases, starts, sizes, kinds, names, mappers

/* The nowait forms declare four more parameters, for dependences, which they never read. */
#define DATA_HOOK(name, construct, is_deferred)                                                    \
    HOOK void name(MAP_PARAMETERS) {                                                               \
        FIND_ORIGINAL(name);                                                                       \
        struct invocation invocation;                                                              \
        const struct place place = place_of(construct, location, device, CALLER, original);        \
        invocation_begin(&invocation, place, is_deferred);                                         \
        original(MAP_ARGUMENTS);                                                                   \
        invocation_end(&invocation, outcome_at(place, original));                                  \
    }

DATA_HOOK(__tgt_target_data_begin_mapper, DATA, false)
DATA_HOOK(__tgt_target_data_end_mapper, DATA_END, false)
DATA_HOOK(__tgt_target_data_update_mapper, UPDATE, false)
DATA_HOOK(__tgt_target_data_begin_nowait_mapper, DATA, true)
DATA_HOOK(__tgt_target_data_end_nowait_mapper, DATA_END, true)
DATA_HOOK(__tgt_target_data_update_nowait_mapper, UPDATE, true)
