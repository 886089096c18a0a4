/* What every kernel of spmv looks like, and the body of its plain loop. */
#ifndef SPMV_KERNEL_H
#define SPMV_KERNEL_H

#include "common/application/kernel.h"

/* The entries that a team takes at once: eight for each lane, or more for GCC's few warps. */
enum { BLOCK_ENTRIES = TEAM_LANES * (COMPILER_IS_GCC ? 16 : 8) };

/* Whole rows, or with no `rows` a part of one that is longer than a block. */
struct block {
    int32_t first_row, rows, first_entry, entries;
    int32_t longest; /* of its rows */
};

struct long_row {
    int32_t row, first_block, blocks;
};

/* Compressed sparse rows, at the device's addresses. As cuSPARSE analyses a matrix once, before any
 * product, the host divides it into blocks. */
struct csr {
    int64_t rows, columns, entries;
    const int32_t *starts, *indices; /* of each row's entries, and their columns */
    const void *values;
    int64_t block_count, long_row_count;
    const struct block *blocks;
    const struct long_row *long_rows;
};

/* y = A x */
#define SPMV_KERNEL(name, type) void name(const struct csr *a, const type *x, type *y, WHERE_TO_RUN)

#ifdef REAL_BITS
/* Names the arrays, since only a pointer of its own can be an is_device_ptr. */
#define UNPACK_CSR(a)                                                                              \
    const int32_t *starts = (a)->starts, *indices = (a)->indices;                                  \
    const real *values = (const real *)(a)->values;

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
