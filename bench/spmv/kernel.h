/* What every kernel of spmv looks like, and the loop body of `host` and `cuda`. */
#ifndef SPMV_KERNEL_H
#define SPMV_KERNEL_H

#include "common/application/kernel.h"

enum {
    /* That a warp of `tuned` takes at once: an odd number for each lane, which spreads the lanes
     * over the banks of team memory. With any more, GCC's kernel may overrun its stack. */
    BLOCK_ENTRIES = 32 * (FEW_WARPS ? 17 : 9),
    PART_ENTRIES = 6 * BLOCK_ENTRIES, /* of a long row. Shorter parts cost too much to join */
};

/* Whole rows, or with no `rows` a part of one that is longer than a block. */
struct __attribute__((aligned(16))) block {
    int32_t first_row, rows, first_entry, entries;
};

/* Compressed sparse rows, at the device's addresses. As cuSPARSE analyses a matrix once, before any
 * product, the host divides it into blocks. */
struct csr {
    int64_t rows, columns, entries;
    const int32_t *starts, *indices; /* of each row's entries, and their columns */
    const void *values;
    int64_t block_count;
    const struct block *blocks;
    int64_t mean_length, longest; /* of its rows */
};

/* y = A x */
#define SPMV_KERNEL(name, type) void name(const struct csr *a, const type *x, type *y, WHERE_TO_RUN)

#ifdef REAL_BITS
BEGIN_DECLARE_TARGET
ALWAYS_INLINE real multiply_row(const int32_t *starts, const int32_t *indices, const real *values,
                                const real *x, int64_t row) {
    real sum = 0;
    for (int32_t e = starts[row]; e < starts[row + 1]; e++) {
        sum += values[e] * x[indices[e]];
    }
    return sum;
}
END_DECLARE_TARGET
#endif

#endif
