#include "tools/trace/hooks/driver_calls.h"

#include <string.h>

#include "common/base/text.h"
#include "tools/trace/check/check.h"
#include "tools/trace/record/contents.h"
#include "tools/trace/record/gpus.h"
#include "tools/trace/record/phases.h"
#include "tools/trace/record/sites.h"
#include "tools/trace/record/small_copies.h"

enum { CONTEXT_CREATED = 1, CONTEXT_ENDING = 2 }; /* CUpti_CallbackIdResource */
enum { RECENT = 1 << 19 }; /* calls, far more than are made before a copy's record comes */

enum { INVALID_PARAMETER = 1 }; /* a CUptiResult */

enum action {
    NOTHING,
    COUNT,
    OPEN,
    WAIT,
    LAUNCH,
    LAUNCH_EX,
    ALLOCATE,
    ALLOCATE_PITCHED,
    FREE,
    FREE_LATER,
    RANGE,
    RELEASE,
    FILL,
    SEND, /* from here on, copies. This one follows all earlier work on the default stream */
    SEND_LATER,
    FETCH, /* from here on, those that may go to the host */
    FETCH_LATER,
    GENERIC,
    GENERIC_LATER,
    BATCH,
    OTHER_COPY,
};

/* By CUPTI's id. Most calls have an Async form, and each has one for a thread's own stream. */
// clang-format off
static const unsigned char actions[] = {
    [4] = COUNT,                                                        /* it follows cuInit */
    [235] = OPEN, [645] = OPEN, [757] = OPEN, [386] = OPEN,             /* a context */
    [18 ... 21] = OPEN, [678 ... 679] = OPEN,                           /* a module */
    [362 ... 365] = OPEN, [381 ... 383] = OPEN,                         /* cuLink */
    [17] = WAIT, [800] = WAIT, [121] = WAIT, [126] = WAIT, [440] = WAIT,
    [CUPTI_LAUNCH_KERNEL] = LAUNCH, [442] = LAUNCH,
    [477 ... 478] = LAUNCH,                                             /* cooperative */
    [652 ... 653] = LAUNCH_EX,
    [243] = ALLOCATE, [598 ... 599] = ALLOCATE,
    [611 ... 612] = ALLOCATE,                                           /* from a pool */
    [244] = ALLOCATE_PITCHED,
    [246] = RANGE,
    [245] = FREE, [600 ... 601] = FREE_LATER,
    [322] = RELEASE, [387] = RELEASE, [544] = RELEASE,                  /* of a context */
    [249 ... 254] = FILL, [411 ... 416] = FILL, [428 ... 433] = FILL,   /* cuMemset */
    [216] = FILL, [218] = FILL, [220] = FILL, [222] = FILL, [224] = FILL, [226] = FILL,
    [276] = SEND, [277] = SEND_LATER, [397] = SEND_LATER, [421] = SEND_LATER,
    [278] = FETCH, [398] = FETCH, [279] = FETCH_LATER, [422] = FETCH_LATER,
    [305] = GENERIC, [408] = GENERIC, [306] = GENERIC_LATER, [418] = GENERIC_LATER,
    [776 ... 777] = BATCH, [796 ... 797] = BATCH,
    [280 ... 293] = OTHER_COPY, [399 ... 407] = OTHER_COPY,             /* DtoD, arrays, 2D, 3D */
    [419 ... 420] = OTHER_COPY, [423 ... 425] = OTHER_COPY,
    [318 ... 321] = OTHER_COPY, [409 ... 410] = OTHER_COPY, [426 ... 427] = OTHER_COPY, /* peers */
    [778 ... 779] = OTHER_COPY, [798 ... 799] = OTHER_COPY,             /* batches in 3D */
    [514 ... 515] = OTHER_COPY,                                         /* cuGraphLaunch */
};
// clang-format on

struct launch_parameters {
    void *function;
    unsigned grid[3], block[3];
};

struct allocation_parameters {
    const cuda_pointer *address;
    size_t bytes;
};

struct pitched_parameters {
    const cuda_pointer *address;
    const size_t *pitch;
    size_t width, height;
};

struct range_parameters {
    uint64_t *start;
    const size_t *bytes;
    uint64_t address;
};

struct copy_parameters {
    const void *to, *from;
    size_t bytes;
};

struct batch_parameters {
    const void *const *to, *const *from;
    const size_t *bytes;
    size_t count;
};

static const struct cupti *tracing;

/* `subject` is a copy's site, or the entry of a kernel that is not the first of its name. */
static struct recent {
    uint32_t correlation;
    uint16_t subject, action;
} recents[RECENT];

static void remember(const struct driver_call *call, ptrdiff_t subject, enum action action) {
    recents[call->correlation % RECENT] =
        (struct recent){call->correlation, (uint16_t)subject, (uint16_t)action};
}

static struct recent recalled(uint32_t correlation) {
    const struct recent recent = recents[correlation % RECENT];
    return recent.correlation == correlation ? recent : (struct recent){0};
}

static int gpu_of(cuda_context context) {
    uint32_t ordinal = 0;
    const bool is_known = context && tracing->device_of(context, &ordinal) == CUPTI_OK;
    return is_known && ordinal < MOST_DEVICES ? (int)ordinal : -1;
}

/* The construct in which this call is made shows which GPU its OpenMP device is. */
static void note_device(struct ledger *ledger, int gpu) {
    const struct site *site = invocation_site(ledger);
    const bool is_sure = site->construct != MEMCPY && !ledger->deferred_gomp_calls;
    if (site->device >= 0 && site->device < MOST_DEVICES && site->construct != OUTSIDE &&
        (is_sure || !ledger->devices[site->device].gpu) &&
        ledger->devices[site->device].gpu != gpu + 1) {
        ledger->devices[site->device].gpu = gpu + 1;
        gpu_follow_device(ledger, (int)site->device);
    }
}

static struct kernel *entry_of(struct ledger *ledger, const struct driver_call *call, int gpu) {
    const int64_t site = invocation_site(ledger) - ledger->sites;
    struct kernel *kernel = kernel_named(ledger, call->symbol, gpu, site);
    if (kernel && kernel != kernel_named(ledger, call->symbol, gpu, ANY_SITE)) {
        remember(call, kernel - ledger->kernels, LAUNCH);
    }
    return kernel;
}

static void launched(const struct driver_call *call, int gpu, enum action action) {
    struct ledger *ledger = ledger_lock();
    struct kernel *kernel = entry_of(ledger, call, gpu);
    const bool is_first = kernel && kernel->launches++ == 0;
    ledger->gpus[gpu].launches++;
    ledger->launches++;
    if (kernel && !invocation_current()) {
        phase_reach(ledger, &kernel->gap, -1 - (kernel - ledger->kernels));
    }
    note_device(ledger, gpu);
    ledger_work_starts();
    ledger_unlock();
    repeats_expect_writes();
    const struct launch_parameters *launch = call->parameters;
    if (action == LAUNCH && call->symbol && strstr(call->symbol, "$_omp_fn$")) {
        gpu_launches_warps((int64_t)launch->grid[0] * launch->block[1]);
    }
    if (is_first) {
        const int stack = cupti_stack_bytes(((void *const *)call->parameters)[action == LAUNCH_EX]);
        ledger_lock();
        kernel->stack_bytes = stack;
        ledger_unlock();
        gpu_needs_stack(gpu, stack);
    }
}

static void follow(const struct driver_call *call, int gpu, enum action action,
                   struct copy_parameters it) {
    const struct copy fetch = {MOST_DEVICES + gpu, it.to, it.from, it.bytes};
    if (action <= SEND_LATER && !call->has_returned) {
        repeats_sending((struct copy){MOST_DEVICES + gpu, it.from, it.to, it.bytes},
                        action == SEND);
    } else if (action == FETCH && !call->has_returned) {
        repeats_fetching(fetch);
    } else if (action >= FETCH && call->has_returned && *call->result == CUDA_OK) {
        repeats_fetched(fetch, action == FETCH);
    }
}

static bool is_on_gpu(const void *address) {
    return cuda_owner(address, &(int){0}, &(cuda_context){NULL});
}

/* Only the addresses tell which way these go. */
static void follow_generic(const struct driver_call *call, int gpu, bool is_later,
                           struct copy_parameters it) {
    const int way = repeats_are_wanted(it.bytes) ? is_on_gpu(it.to) - is_on_gpu(it.from) : 0;
    if (way) {
        follow(call, gpu, way > 0 ? SEND_LATER : is_later ? FETCH_LATER : FETCH, it);
    } else {
        repeats_expect_writes();
    }
}

/* OMPT has shown the copies that LLVM's runtime makes. */
static void copying(const struct driver_call *call, int gpu, enum action action) {
    struct ledger *ledger = ledger_lock();
    remember(call, invocation_site(ledger) - ledger->sites, action);
    ledger_unlock();
    if (invocation_current() && invocation_current()->site->runtime != GOMP) {
        return;
    }
    const struct copy_parameters *one = call->parameters;
    const struct batch_parameters *batch = call->parameters;
    if (action <= GENERIC_LATER && !call->has_returned) {
        small_copies_note(one->bytes, action <= SEND_LATER);
    }
    if (action <= FETCH_LATER) {
        follow(call, gpu, action, *one);
    } else if (action <= GENERIC_LATER) {
        follow_generic(call, gpu, action == GENERIC_LATER, *one);
    } else if (action == BATCH && batch->to && batch->from && batch->bytes) {
        for (size_t i = 0; i < batch->count; i++) {
            follow_generic(call, gpu, true,
                           (struct copy_parameters){batch->to[i], batch->from[i], batch->bytes[i]});
        }
    } else {
        repeats_expect_writes();
    }
}

/* Within a construct that has waited for its earlier kernels, so that this call waits for none. */
static void time_sending(const struct driver_call *call) {
    static _Thread_local int64_t start;
    const size_t bytes = ((const struct copy_parameters *)call->parameters)->bytes;
    const struct invocation *invocation = invocation_current();
    if (!call->has_returned) {
        start = ledger_time();
    } else if (invocation && !invocation->is_deferred && repeats_are_wanted(bytes)) {
        const int64_t spent = ledger_time() - start;
        struct site *site = invocation_site(ledger_lock());
        site->sent_bytes += (int64_t)bytes;
        site->sending_ns += spent;
        ledger_unlock();
    }
}

static void allocated(const struct driver_call *call, int gpu, enum action action) {
    const struct allocation_parameters *plain = call->parameters;
    const struct pitched_parameters *pitched = call->parameters;
    const size_t bytes = action == ALLOCATE ? plain->bytes : *pitched->pitch * pitched->height;
    gpu_allocated(gpu, *plain->address, bytes);
    note_device(ledger_lock(), gpu);
    ledger_unlock();
}

/* cuMemFree waits for the GPU, but the block is read before that. A construct has waited. */
static void freeing(const struct driver_call *call, int gpu, enum action action) {
    const void *address = *(const void *const *)call->parameters;
    const size_t bytes = gpu_freed((uintptr_t)address);
    if (repeats_know_of(MOST_DEVICES + gpu, address, bytes)) {
        const bool may_read = action == FREE && cuda_driver() &&
                              (invocation_current() || cuda_driver()->CtxSynchronize() == CUDA_OK);
        repeats_releasing(MOST_DEVICES + gpu, address, bytes, may_read);
    }
}

static void handle(const struct driver_call *call, enum action action) {
    const int gpu = gpu_of(call->context);
    const bool has_worked = call->has_returned && *call->result == CUDA_OK;
    if (!call->has_returned) {
        gpus_read();
    }
    if (gpu < 0) {
        return;
    }
    if ((action == LAUNCH || action == LAUNCH_EX) && has_worked) {
        launched(call, gpu, action);
    } else if ((action == ALLOCATE || action == ALLOCATE_PITCHED) && has_worked) {
        allocated(call, gpu, action);
    } else if ((action == FREE || action == FREE_LATER) && !call->has_returned) {
        freeing(call, gpu, action);
    } else if (action == FILL) {
        repeats_expect_writes();
    } else if (action >= SEND) {
        copying(call, gpu, action);
        if (action <= SEND_LATER) {
            time_sending(call);
        }
    }
}

/* `trace --check` puts guards around what a runtime allocates for the program's data. */
static void guard_allocation(const struct driver_call *call, enum action action) {
    struct allocation_parameters *it = (struct allocation_parameters *)call->parameters;
    if (action == ALLOCATE && !call->has_returned) {
        check_widen_allocation(&it->bytes);
    } else if (action == ALLOCATE && *call->result == CUDA_OK) {
        check_narrow_allocation((uint64_t *)it->address, &it->bytes);
    } else if (action == FREE && !call->has_returned) {
        check_restore_allocation((uint64_t *)call->parameters);
    } else if (action == RANGE && call->has_returned && *call->result == CUDA_OK) {
        const struct range_parameters *range = call->parameters;
        check_hide_guard(range->start, range->address);
    }
}

static void time_call(const struct driver_call *call, enum action action) {
    struct ledger *ledger = ledger_lock();
    const enum phase phase = action == OPEN || action == RELEASE ? STARTING : CALLING;
    (call->has_returned ? phase_leave : phase_enter)(ledger, phase);
    ledger_unlock();
}

void driver_calls_handle(void *own, int domain, uint32_t id, const void *data) {
    (void)own;
    if (domain == CUPTI_DRIVER_API && id < COUNT_OF(actions) && !contents_is_fetching()) {
        const enum action action = actions[id];
        if (action >= LAUNCH && action <= LAUNCH_EX) {
            invocation_is_under_way();
        }
        if (action <= OPEN || action == RELEASE || !invocation_current()) {
            time_call(data, action);
        }
        if (action > WAIT && action != RANGE) {
            handle(data, action);
        }
        guard_allocation(data, action);
    } else if (domain == CUPTI_RESOURCE) {
        const int gpu = gpu_of(*(const cuda_context *)data);
        if (gpu >= 0) {
            (id == CONTEXT_CREATED ? gpu_opened : gpu_closed)(gpu);
        }
    }
}

int driver_calls_enable(const struct cupti *cupti) {
    tracing = cupti;
    int error = tracing->enable_call(1, tracing->subscriber, CUPTI_RESOURCE, CONTEXT_CREATED);
    error = error ? error
                  : tracing->enable_call(1, tracing->subscriber, CUPTI_RESOURCE, CONTEXT_ENDING);
    for (uint32_t id = 0; id < COUNT_OF(actions) && !error; id++) {
        const bool is_wanted = actions[id] && (actions[id] != RANGE || check_is_on());
        error = is_wanted ? tracing->enable_call(1, tracing->subscriber, CUPTI_DRIVER_API, id)
                          : CUPTI_OK;
        if (error == INVALID_PARAMETER && id != CUPTI_LAUNCH_KERNEL) {
            error = CUPTI_OK; /* a call that is newer than this CUPTI */
        }
    }
    return error;
}

/* The trace's own copies are made within the program's calls, and are never remembered. */
struct site *driver_calls_site(struct ledger *ledger, uint32_t correlation, bool is_to_host) {
    const struct recent recent = recalled(correlation);
    if (is_to_host && recent.action < FETCH && contents_has_fetched()) {
        return NULL;
    }
    return ledger->sites + (recent.action >= SEND ? recent.subject : 0);
}

struct kernel *driver_calls_kernel(struct ledger *ledger, const struct kernel_record *record) {
    const struct recent recent = recalled(record->correlation);
    const int64_t site = recent.action == LAUNCH ? ledger->kernels[recent.subject].site : ANY_SITE;
    return kernel_named(ledger, record->name, (int)record->device, site);
}
