/* What every variant looks like. */
#ifndef SCRATCH_KERNEL_H
#define SCRATCH_KERNEL_H

#include <stdbool.h>
#include <stddef.h>

#include "bench/matmul/kernel.h"
#include "common/device/team_memory.h"

/* C = A B, as in bench/matmul/kernel.h. Every variant does the same work for an element of C: it
 * stores `length` of the k products in the scratch array, sums the array, and goes on to the next
 * `length`. `workspace` is a device pointer, and NULL for all but the variant of that name. */
#define SCRATCH_KERNEL(name, type)                                                                 \
    void name(int64_t m, int64_t n, int64_t k, const type *a, const type *b, type *c,              \
              int64_t length, type *workspace, int device, int teams, int threads,                 \
              struct proof *proof)

typedef void any_kernel(void); /* a SCRATCH_KERNEL of either type */

/* The variants whose array has a size that is fixed at compile time come first. */
enum placement { TEAM_PRIVATE, THREAD_PRIVATE, FIRSTPRIVATE, TEAM_SHARED, VLA, WORKSPACE };

/* One of those, compiled for one length. A kernel that this compiler can't build is NULL. */
struct compiled {
    int64_t length;
    any_kernel *kernel;
};

enum {
    WORKSPACE_THREADS = 1024,
    FEW_COLUMNS_BYTES = 32, /* the least that a GPU fetches */
    MANY_COLUMNS = 16,
    CACHED_SLICE_BYTES = 200000, /* a team's share of about half of an H100's L2 */
};

/* How many arrays a GPU team's slice of the workspace has. A CPU team's has one. */
static inline int workspace_columns(int64_t length, int64_t k, size_t element_bytes) {
    const size_t used = (size_t)smaller(length, k) * element_bytes;
    return MANY_COLUMNS * used <= CACHED_SLICE_BYTES ? MANY_COLUMNS
                                                     : FEW_COLUMNS_BYTES / (int)element_bytes;
}

#endif
