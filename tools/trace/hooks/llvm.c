/* The calls that Clang makes for each construct, from release 15 on. */
#include "tools/trace/hooks/llvm.h"

#include "tools/trace/hooks/originals.h"
#include "tools/trace/record/data.h"
#include "tools/trace/record/folder.h"
#include "tools/trace/record/invocation.h"
#include "tools/trace/record/phases.h"
#include "tools/trace/tune/pinning.h"
#include "tools/trace/tune/settings.h"
#include "tools/trace/tune/waiting.h"

enum { DEFAULT_DEVICE = -1, NOWAIT = 1 };

struct kernel_arguments { /* KernelArgsTy, which has `flags` and what follows from version 2 on */
    uint32_t version, count;
    const void *const *bases, *const *starts;
    const int64_t *sizes, *kinds;
    const char *const *names;
    void *mappers;
    uint64_t trip_count, flags;
    uint32_t teams[3], threads[3];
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

/* What the region asks for. With no `teams`, that is one team or -1. A bare kernel asks for both.
 */
static struct shape shape_asked(const struct kernel_arguments *arguments) {
    return arguments->version < 2
               ? (struct shape){1, 1}
               : (struct shape){(int)arguments->teams[0], (int)arguments->threads[0]};
}

/* The runtime reads these two, and not the call's own parameters. */
static void reshape(struct kernel_arguments *arguments, struct shape wanted) {
    const struct shape asked = shape_asked(arguments);
    if (!asked.teams && wanted.teams) {
        arguments->teams[0] = (uint32_t)wanted.teams;
        arguments->threads[0] = (uint32_t)(asked.threads ? asked.threads : wanted.threads);
    }
}

/* Anything but 0 makes the caller run the region on the host. */
HOOK int __tgt_target_kernel(struct location *location, int64_t device, int32_t teams,
                             int32_t threads, void *kernel, struct kernel_arguments *arguments) {
    FIND_ORIGINAL(__tgt_target_kernel);
    if (settings_given()->skips_kernels) {
        return 0;
    }
    const struct place place = place_of(TARGET, location, device, kernel, original);
    const bool is_deferred = arguments->version >= 2 && arguments->flags & NOWAIT;
    const bool records = folder_is_given();
    struct invocation invocation;
    if (records) {
        invocation_begin(&invocation, place, is_deferred);
        invocation.clauses = (struct named_clauses){arguments->count, arguments->starts,
                                                    arguments->sizes, arguments->names};
        invocation.sets_teams = shape_asked(arguments).teams;
        invocation.sets_threads = shape_asked(arguments).threads;
        data_used(place.device, arguments->starts, arguments->starts ? arguments->count : 0);
    }
    reshape(arguments, settings_shape(kernel));
    const int64_t start = waiting_begin();
    const int failed = original(location, device, teams, threads, kernel, arguments);
    waiting_end(start, place.device, is_deferred);
    if (records) {
        const enum outcome outcome = failed ? outcome_at(place, original) : ON_DEVICE;
        invocation_end(&invocation, failed && outcome == ON_DEVICE ? NO_KERNEL : outcome);
    }
    return failed;
}

#define MAP_PARAMETERS                                                                             \
    struct location *location, int64_t device, int32_t count, void *bases,                         \
        const void *const *starts, const int64_t *sizes, void *kinds, const char *const *names,    \
        void *mappers
#define MAP_ARGUMENTS location, device, count, bases, starts, sizes, kinds, names, mappers

typedef void data_call(MAP_PARAMETERS);

static void move_data(data_call *original, struct place place, bool is_deferred, MAP_PARAMETERS) {
    const struct routines *routines = routines_of(LLVM, original);
    const bool records = folder_is_given();
    struct invocation invocation;
    if (records) {
        invocation_begin(&invocation, place, is_deferred);
        invocation.clauses = (struct named_clauses){count, starts, sizes, names};
    }
    for (int32_t i = 0; place.construct == DATA && i < count; i++) {
        pinning_add(routines, place.device, starts[i], (size_t)sizes[i]);
    }
    const int64_t start = waiting_begin();
    original(MAP_ARGUMENTS);
    waiting_end(start, place.device, is_deferred);
    if (place.construct == DATA_END) {
        pinning_review(routines, is_deferred);
    }
    if (records) {
        invocation_end(&invocation, outcome_at(place, original));
    }
}

/* The nowait forms declare four more parameters, for dependences, which they never read. */
#define DATA_HOOK(name, construct, is_deferred)                                                    \
    HOOK void name(MAP_PARAMETERS) {                                                               \
        FIND_ORIGINAL(name);                                                                       \
        move_data(original, place_of(construct, location, device, CALLER, original), is_deferred,  \
                  MAP_ARGUMENTS);                                                                  \
    }

DATA_HOOK(__tgt_target_data_begin_mapper, DATA, false)
DATA_HOOK(__tgt_target_data_end_mapper, DATA_END, false)
DATA_HOOK(__tgt_target_data_update_mapper, UPDATE, false)
DATA_HOOK(__tgt_target_data_begin_nowait_mapper, DATA, true)
DATA_HOOK(__tgt_target_data_end_nowait_mapper, DATA_END, true)
DATA_HOOK(__tgt_target_data_update_nowait_mapper, UPDATE, true)

/* A file's constructor calls this, and some releases open every device in it. */
HOOK void __tgt_register_lib(void *images) {
    FIND_ORIGINAL(__tgt_register_lib);
    phase_enter(ledger_lock(), STARTING);
    ledger_unlock();
    original(images);
    phase_leave(ledger_lock(), STARTING);
    ledger_unlock();
}
