#include "bench/scratch/overflow.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>

#include "common/base/bytes.h"
#include "common/memory/free.h"

enum {
    CUDA_STACK_BYTES = 512 * KIB, /* the most that a thread may have */
    GCC_STACK_BYTES = 128 * KIB,  /* what libgomp gives each warp, with no guard page */
    LLVM_SCRATCHPAD_BYTES = 512,  /* what a team has before it needs the heap */
    FRAME_BYTES = 8 * KIB,        /* left for the rest of the stack */
    MOST_COPIES = 4,              /* on a CPU, the function and three constructs may each copy */
};

static double smallest_cpu_stack(void) {
    double least = INFINITY;
#pragma omp parallel reduction(min : least)
    {
        pthread_attr_t attributes;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            size_t bytes = 0;
            pthread_attr_getstacksize(&attributes, &bytes);
            pthread_attr_destroy(&attributes);
            least = (double)bytes;
        }
    }
    return least;
}

struct stack stack_for(enum placement placement, double array_bytes, const struct device *device) {
    if (placement == WORKSPACE) {
        return (struct stack){0};
    }
    if (is_cpu(device)) {
        return (struct stack){array_bytes, smallest_cpu_stack(),
                              "Raise OMP_STACKSIZE and ulimit -s, or use workspace", false};
    }
    const double bytes = placement == FIRSTPRIVATE ? 2 * array_bytes : array_bytes;
    if (device->context && COMPILER_IS_GCC) {
        return (struct stack){bytes, GCC_STACK_BYTES,
                              "No setting raises GCC's: use a shorter array, or workspace", false};
    }
    if (device->context && is_per_thread(placement)) {
        return (struct stack){bytes, CUDA_STACK_BYTES,
                              "That is CUDA's most: use a shorter array, or workspace", false};
    }
    return (struct stack){.array_bytes = array_bytes,
                          .or_heap =
                              placement == TEAM_PRIVATE && array_bytes > LLVM_SCRATCHPAD_BYTES};
}

/* The driver reserves a stack for every thread that the GPU can hold. GCC uses its own stacks. */
static double threads_with_stacks(enum placement placement, const struct device *device) {
    if (!device->context || COMPILER_IS_GCC || !is_per_thread(placement)) {
        return 0;
    }
    return device->gpu.resident_threads;
}

void skip_unless_room(struct bench_case *c, enum placement placement, const struct stack *stack,
                      double other_bytes) {
    const struct device *device = &c->device;
    const double threads = threads_with_stacks(placement, device);
    const double needed = threads * stack->array_bytes + other_bytes;
    const double available = is_cpu(device) ? host_memory_free() : gpu_memory_free(device);
    if (stack->bytes > 0 && stack->array_bytes + FRAME_BYTES > stack->bytes) {
        case_stop(c, SKIPPED,
                  "stack overflow foreseen: %.0f KiB of scratch on a stack of %.0f KiB. %s",
                  stack->array_bytes / KIB, stack->bytes / KIB, stack->remedy);
    } else if (needed > available && threads > 0) {
        case_stop(c, SKIPPED,
                  "would not fit: stacks for %.0f threads and the matrices need %s, but %s are "
                  "free. Use a shorter array, or workspace",
                  threads, format_bytes(needed).text, format_bytes(available).text);
    } else if (needed > available) {
        case_stop(c, SKIPPED,
                  "would not fit: it needs %s, but %s are free. Lower --teams or --scratch",
                  format_bytes(needed).text, format_bytes(available).text);
    }
}

bool skip_if_overflowed(struct bench_case *c, const struct stack *stack,
                        const struct ending *ending) {
    const bool faulted =
        ending->signal == SIGSEGV || strstr(ending->messages, "illegal memory access");
    if (faulted && stack->bytes > 0 && MOST_COPIES * stack->array_bytes > stack->bytes) {
        case_stop(c, SKIPPED,
                  "stack overflow: copies of %.0f KiB of scratch on a stack of %.0f KiB (%s). %s",
                  stack->array_bytes / KIB, stack->bytes / KIB, child_last_words(ending),
                  stack->remedy);
    } else if (faulted && stack->or_heap) {
        case_stop(c, SKIPPED,
                  "the device heap has probably overflowed, with %.0f KiB of scratch for each "
                  "team (%s). Raise LIBOMPTARGET_HEAP_SIZE, in bytes, or use workspace",
                  stack->array_bytes / KIB, child_last_words(ending));
    } else if (strcasestr(ending->messages, "out of memory")) {
        case_stop(c, SKIPPED, "out of memory (%s). Lower --teams or --scratch, or use workspace",
                  child_last_words(ending));
    }
    return c->stop.status == SKIPPED;
}
