/* What Clang passes to its runtime. */
#ifndef TRACE_LLVM_H
#define TRACE_LLVM_H

#include "tools/trace/hooks/llvm_items.h"

struct location { /* ident_t */
    int32_t unused[4];
    const char *source;
};

static inline const char *location_source(const struct location *location) {
    return location ? location->source : NULL;
}

enum { NOWAIT = 1 };

struct kernel_arguments { /* KernelArgsTy, which has `flags` and what follows from version 2 on */
    uint32_t version, count;
    struct lists lists;
    uint64_t trip_count, flags;
    uint32_t teams[3], threads[3];
};

#define KERNEL_PARAMETERS                                                                          \
    struct location *location, int64_t device, int32_t teams, int32_t threads, void *kernel,       \
        struct kernel_arguments *arguments
#define KERNEL_ARGUMENTS location, device, teams, threads, kernel, arguments

#define MAP_PARAMETERS                                                                             \
    struct location *location, int64_t device, int32_t count, const char **bases,                  \
        const char **starts, int64_t *sizes, int64_t *kinds, const char *const *names,             \
        void *mappers
#define MAP_ARGUMENTS location, device, count, bases, starts, sizes, kinds, names, mappers

typedef int kernel_call(KERNEL_PARAMETERS);
typedef void data_call(MAP_PARAMETERS);

/* For `trace --check`, these stand in for the runtime's call in this thread's construct. */
int llvm_check_kernel(kernel_call *original, KERNEL_PARAMETERS);
void llvm_check_data(data_call *original, MAP_PARAMETERS);
void llvm_check_declared(const void *images);

#endif
