#include "tools/trace/hooks/driver_calls.h"

#include <string.h>

#include "common/base/text.h"
#include "tools/trace/record/gpus.h"
#include "tools/trace/record/repeats.h"
#include "tools/trace/record/sites.h"

enum { CONTEXT_CREATED = 1, CONTEXT_ENDING = 2 }; /* CUpti_CallbackIdResource */
enum { RECENT = 1 << 19 }; /* calls, far more than are made before a copy's record comes */

enum action { NOTHING, LAUNCH, LAUNCH_EX, ALLOCATE, FREE, SEND, FETCH, FETCH_LATER, COPY, RELEASE };

/* By CUPTI's id. A second or third is the same call on a thread's own default stream. */
static const unsigned char actions[] = {
    [CUPTI_LAUNCH_KERNEL] = LAUNCH,
    [442] = LAUNCH,
    [477] = LAUNCH,
    [478] = LAUNCH, /* cuLaunchCooperativeKernel */
    [652] = LAUNCH_EX,
    [653] = LAUNCH_EX, /* cuLaunchKernelEx */
    [243] = ALLOCATE,
    [598] = ALLOCATE,
    [599] = ALLOCATE, /* cuMemAlloc, cuMemAllocAsync */
    [245] = FREE,
    [600] = FREE,
    [601] = FREE, /* cuMemFree, cuMemFreeAsync */
    [276] = SEND,
    [397] = SEND,
    [277] = SEND,
    [421] = SEND, /* cuMemcpyHtoD, and Async */
    [278] = FETCH,
    [398] = FETCH, /* cuMemcpyDtoH */
    [279] = FETCH_LATER,
    [422] = FETCH_LATER, /* cuMemcpyDtoHAsync */
    [305] = COPY,
    [306] = COPY,
    [287] = COPY,
    [290] = COPY, /* cuMemcpy, and Async, 2D and 3D */
    [322] = RELEASE,
    [387] = RELEASE,
    [544] = RELEASE, /* cuCtxDestroy, cuDevicePrimaryCtxRelease */
};

struct launch_parameters {
    void *function;
    unsigned grid[3], block[3];
};

struct allocation_parameters {
    const cuda_pointer *address;
    size_t bytes;
};

struct copy_parameters {
    const void *to, *from;
    size_t bytes;
};

static const struct cupti *tracing;
static struct copier {
    uint32_t correlation, site;
} copiers[RECENT];

static int gpu_of(cuda_context context) {
    uint32_t ordinal = 0;
    const bool is_known = context && tracing->device_of(context, &ordinal) == CUPTI_OK;
    return is_known && ordinal < MOST_DEVICES ? (int)ordinal : -1;
}

/* The construct in which this call is made shows which GPU its OpenMP device is. */
static void note_device(struct ledger *ledger, int gpu) {
    const struct site *site = visit_site(ledger);
    const bool is_sure = site->construct != MEMCPY && !ledger->deferred_gomp_calls;
    if (site->device >= 0 && site->device < MOST_DEVICES && site->construct != OUTSIDE &&
        (is_sure || !ledger->devices[site->device].gpu) &&
        ledger->devices[site->device].gpu != gpu + 1) {
        ledger->devices[site->device].gpu = gpu + 1;
        gpu_follow_device(ledger, (int)site->device);
    }
}

static void launched(const struct driver_call *call, int gpu, enum action action) {
    struct ledger *ledger = ledger_lock();
    struct kernel *kernel = kernel_named(ledger, call->symbol, gpu);
    const bool is_first = kernel && kernel->launches++ == 0;
    if (is_first) {
        kernel->site = visit_site(ledger) - ledger->sites;
    }
    ledger->gpus[gpu].launches++;
    note_device(ledger, gpu);
    ledger_unlock();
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

/* Within a construct, and in the tasks that libgomp defers, the hooks have seen the data. */
static void copying(const struct driver_call *call, int gpu, enum action action) {
    struct ledger *ledger = ledger_lock();
    const uint32_t site = (uint32_t)(visit_site(ledger) - ledger->sites);
    copiers[call->correlation % RECENT] = (struct copier){call->correlation, site};
    const bool is_unseen = !visit_current() && !ledger->deferred_gomp_calls;
    ledger_unlock();
    const struct copy_parameters *copy = call->parameters;
    if (is_unseen && action == SEND && !call->has_returned) {
        repeats_sent(MOST_DEVICES + gpu, copy->from, copy->bytes);
    } else if (is_unseen && (action == FETCH || action == FETCH_LATER) && call->has_returned) {
        const bool has_arrived = action == FETCH && *call->result == CUDA_OK;
        (has_arrived ? repeats_fetched : repeats_forget)(MOST_DEVICES + gpu, copy->to, copy->bytes);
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
    } else if (action == ALLOCATE && has_worked) {
        const struct allocation_parameters *allocation = call->parameters;
        gpu_allocated(gpu, *allocation->address, allocation->bytes);
        note_device(ledger_lock(), gpu);
        ledger_unlock();
    } else if (action == FREE && !call->has_returned) {
        gpu_freed(*(const cuda_pointer *)call->parameters);
    } else if (action >= SEND && action <= COPY) {
        copying(call, gpu, action);
    }
}

void driver_calls_handle(void *own, int domain, uint32_t id, const void *data) {
    (void)own;
    if (domain == CUPTI_DRIVER_API && id < COUNT_OF(actions)) {
        handle(data, actions[id]);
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
        error = actions[id] ? tracing->enable_call(1, tracing->subscriber, CUPTI_DRIVER_API, id)
                            : CUPTI_OK;
    }
    return error;
}

struct site *driver_calls_site(struct ledger *ledger, uint32_t correlation) {
    const struct copier copier = copiers[correlation % RECENT];
    return ledger->sites + (copier.correlation == correlation ? copier.site : 0);
}
