/* A warp's share of `tuned` in f64: tensor-core products.
 *
 * The instruction is given the transposed product, C' = B' A', and is free to number its rows and
 * its steps of K in any order. With its rows g and g + 8 as columns 2g and 2g + 1 of B, and its
 * steps t and t + 4 as steps 2t and 2t + 1, every operand and every result is a 16-byte vector. */
#ifndef MATMUL_TUNED_WARP_F64_H
#define MATMUL_TUNED_WARP_F64_H

#include "bench/matmul/tuned/output.h"
#include "bench/matmul/tuned/ptx.h"
#include "bench/matmul/tuned/tiling.h"

/* 64 x 32 sums a warp take half of its registers, and three stages all 48 KiB of team memory. The
 * small tile reads twice as much for each sum, but fills the GPU with a smaller product. */
#define LARGE_TILING                                                                               \
    {.m = 128, .n = 128, .k = 8, .stages = 3, .warps_m = 2, .warps_n = 4, .resident = 1, .speed = 1}
#define SMALL_TILING                                                                               \
    {.m = 64,                                                                                      \
     .n = 64,                                                                                      \
     .k = 8,                                                                                       \
     .stages = 6,                                                                                  \
     .warps_m = 2,                                                                                 \
     .warps_n = 2,                                                                                 \
     .resident = 2,                                                                                \
     .speed = 0.88}

enum { TEAM_MEMORY_BYTES = 48 << 10 }; /* all that a kernel gets unless it asks the driver */

enum {
    STEP = 8, /* of K, for each set of operands in registers */
    A_IN_VECTORS = 1,
    A_PADDING = 0,
    COPIES_FIRST = 1, /* behind the operands' many loads, the copies would hold the warp up */
    BLOCK_M = 8,      /* the block of C that one instruction updates */
    BLOCK_N = 16,
    MOST_BLOCKS_M = 8,
    MOST_BLOCKS_N = 2,
};

struct operands {
    vector a[MOST_BLOCKS_M], b[MOST_BLOCKS_N][2];
};

struct sums {
    real at[MOST_BLOCKS_M][MOST_BLOCKS_N][4];
};

BEGIN_DECLARE_TARGET

/* Eight lanes read together: two rows of one step, which are 128 bytes in a row here. */
ALWAYS_INLINE int a_offset(struct tiling t, int row, int l) {
    return (int)((unsigned)l / STEP * (unsigned)t.m * STEP + (unsigned)l % STEP) + row * STEP;
}

/* Those lanes read four rows of B in the same columns. The XOR moves each to other banks. */
ALWAYS_INLINE int b_offset(struct tiling t, int l, int column) {
    return l * t.n + (column ^ (l & 6) * VECTOR);
}

ALWAYS_INLINE int blocks_m(struct tiling t) {
    return t.m / t.warps_m / BLOCK_M;
}

ALWAYS_INLINE int blocks_n(struct tiling t) {
    return t.n / t.warps_n / BLOCK_N;
}

ALWAYS_INLINE int warp_row(struct tiling t, unsigned thread) {
    return (int)(thread / WARP / (unsigned)t.warps_n) * blocks_m(t) * BLOCK_M;
}

ALWAYS_INLINE int warp_column(struct tiling t, unsigned thread) {
    return (int)(thread / WARP % (unsigned)t.warps_n) * blocks_n(t) * BLOCK_N;
}

ALWAYS_INLINE void load_operands(struct tiling t, unsigned thread, const real *a, const real *b,
                                 int step, struct operands *to) {
    const int group = (int)(thread % WARP / 4), l = (int)(thread % 4 * 2);
    a += a_offset(t, warp_row(t, thread) + group, l) + step * STEP * t.m;
    b += b_offset(t, l, warp_column(t, thread) + 2 * group) + step * STEP * t.n;
    UNROLLED for (int j = 0; j < blocks_n(t); j++) {
        to->b[j][0] = *(const vector *)&b[j * BLOCK_N];
        to->b[j][1] = *(const vector *)&b[j * BLOCK_N + t.n];
    }
    UNROLLED for (int i = 0; i < blocks_m(t); i++) {
        to->a[i] = *(const vector *)&a[i * BLOCK_M * STEP];
    }
}

ALWAYS_INLINE void multiply_operands(struct tiling t, const struct operands *from,
                                     struct sums *sums) {
    UNROLLED for (int i = 0; i < blocks_m(t); i++) {
        UNROLLED for (int j = 0; j < blocks_n(t); j++) {
            const vector *b = from->b[j];
            tensor_multiply_add(sums->at[i][j], (double[]){b[0][0], b[0][1], b[1][0], b[1][1]},
                                (double[]){from->a[i][0], from->a[i][1]});
        }
    }
}

ALWAYS_INLINE void store_sums(struct tiling t, unsigned thread, const struct sums *sums,
                              struct output out, bool aligned) {
    const int row = warp_row(t, thread) + (int)(thread % 4 * 2);
    const int column = warp_column(t, thread) + (int)(thread % WARP / 4 * 2);
    UNROLLED for (int i = 0; i < blocks_m(t); i++) {
        UNROLLED for (int j = 0; j < blocks_n(t); j++) {
            const real *block = sums->at[i][j];
            store_to_c(out, row + i * BLOCK_M, column + j * BLOCK_N, (vector){block[0], block[2]},
                       aligned);
            store_to_c(out, row + i * BLOCK_M + 1, column + j * BLOCK_N,
                       (vector){block[1], block[3]}, aligned);
        }
    }
}

END_DECLARE_TARGET

#endif
