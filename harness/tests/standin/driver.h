// What the parts of the stand-in libcuda share. Every entry point returns a CUresult.
#ifndef OFFBENCH_STANDIN_DRIVER_H
#define OFFBENCH_STANDIN_DRIVER_H

#include <stdbool.h>
#include <stddef.h>

#include "shown.h"

enum {
    SUCCESS = 0,
    INVALID_VALUE = 1,
    OUT_OF_MEMORY = 2,
    NOT_INITIALIZED = 3,
    NO_DEVICE = 100,
    INVALID_DEVICE = 101,
    INVALID_CONTEXT = 201,
    NO_BINARY_FOR_GPU = 209,
    NOT_FOUND = 500,
    NOT_READY = 600,
    LAUNCH_FAILED = 719,
};

enum { CONTEXT_LIMITS = 8 };

struct context {
    int device; // the CUDA ordinal, which counts only the visible GPUs. CUPTI reads it as the first
    bool is_closed;
    int references;
    size_t limits[CONTEXT_LIMITS];
    int64_t stack_charge; // for threads' private data beyond the default
};

// SUCCESS if `device` is a CUDA ordinal, else the driver's error.
int driver_check(int device);

// The node's index for a CUDA ordinal.
int driver_gpu(int device);

// This thread's context, or NULL.
struct context *driver_context(void);

// Memory for a module's variable, which is part of what the context costs.
int driver_allocate_global(void **pointer, size_t size);

// Changes a byte in the middle of each allocation of a MiB or more, as a kernel might.
void driver_write_all(void);

// Shows a call as it starts, and again with its result, which the second returns.
void driver_show(struct shown call);
int driver_returning(struct shown call, int result);

// Exports the function `target` under a second name.
#define ALIAS(name, target) extern __typeof__(target)(name) __attribute__((alias(#target)))

#endif
