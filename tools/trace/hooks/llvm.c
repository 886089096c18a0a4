/* The calls that Clang makes for each construct, from release 15 on. */
#include "tools/trace/hooks/llvm.h"

#include "tools/trace/check/check.h"
#include "tools/trace/hooks/originals.h"
#include "tools/trace/record/data.h"
#include "tools/trace/record/folder.h"
#include "tools/trace/record/invocation.h"
#include "tools/trace/record/phases.h"
#include "tools/trace/tune/pinning.h"
#include "tools/trace/tune/settings.h"
#include "tools/trace/tune/waiting.h"

enum { DEFAULT_DEVICE = -1 };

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

static bool is_checked(struct place place, const void *original) {
    return check_is_on() && outcome_at(place, original) == ON_DEVICE;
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
HOOK int __tgt_target_kernel(KERNEL_PARAMETERS) {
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
        invocation_has_items(&invocation, llvm_items(&arguments->lists, arguments->count));
        invocation.sets_teams = shape_asked(arguments).teams;
        invocation.sets_threads = shape_asked(arguments).threads;
        data_used(place.device, (const void *const *)arguments->lists.starts,
                  invocation.items.count);
    }
    reshape(arguments, settings_shape(kernel));
    const int64_t start = waiting_begin();
    const int failed = is_checked(place, original) ? llvm_check_kernel(original, KERNEL_ARGUMENTS)
                                                   : original(KERNEL_ARGUMENTS);
    waiting_end(start, place.device, is_deferred);
    if (records) {
        const enum outcome outcome = failed ? outcome_at(place, original) : ON_DEVICE;
        invocation_end(&invocation, failed && outcome == ON_DEVICE ? NO_KERNEL : outcome);
    }
    return failed;
}

static void move_data(data_call *original, struct place place, bool is_deferred, MAP_PARAMETERS) {
    const struct routines *routines = routines_of(LLVM, original);
    const struct lists lists = {bases, starts, sizes, kinds, names, mappers};
    const bool records = folder_is_given();
    struct invocation invocation;
    if (records) {
        invocation_begin(&invocation, place, is_deferred);
        invocation_has_items(&invocation, llvm_items(&lists, (size_t)count));
    }
    for (int32_t i = 0; place.construct == DATA && i < count; i++) {
        pinning_add(routines, place.device, starts[i], (size_t)sizes[i]);
    }
    const int64_t start = waiting_begin();
    if (is_checked(place, original)) {
        llvm_check_data(original, MAP_ARGUMENTS);
    } else {
        original(MAP_ARGUMENTS);
    }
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
    if (check_is_on()) {
        llvm_check_declared(images);
    }
    phase_leave(ledger_lock(), STARTING);
    ledger_unlock();
}
