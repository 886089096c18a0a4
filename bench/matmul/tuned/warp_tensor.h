/* A warp's share of `tuned` on the f64 tensor cores. f32 is widened between team memory and the
 * instruction, so its products are exact and its sums are rounded once.
 *
 * The instruction is given the transposed product, C' = B' A', and is free to number its rows and
 * its steps of K in any order. With its rows g and g + 8 as columns 2g and 2g + 1 of B, and its
 * steps t and t + 4 as steps 2t and 2t + 1, every operand and every result is a pair of neighbours.
 */
#ifndef MATMUL_TUNED_WARP_TENSOR_H
#define MATMUL_TUNED_WARP_TENSOR_H

#include "bench/matmul/tuned/output.h"
#include "bench/matmul/tuned/ptx.h"
#include "bench/matmul/tuned/tiling.h"

/* 64 x 32 sums a warp take half of its registers, and three stages all 48 KiB of team memory. The
 * smaller tiles read more for each sum, but fill the GPU with a smaller product. */
#if REAL_BITS == 64
#define LARGE_TILING                                                                               \
    {.m = 128, .n = 128, .k = 8, .stages = 3, .warps_m = 2, .warps_n = 4, .resident = 1, .speed = 1}
#else /* Half the bytes let two teams of half the size hide each other's waits. */
#define LARGE_TILING                                                                               \
    {.m = 64, .n = 128, .k = 8, .stages = 4, .warps_m = 1, .warps_n = 4, .resident = 2, .speed = 1}
#endif
#define SMALL_TILING                                                                               \
    {.m = 64,                                                                                      \
     .n = 64,                                                                                      \
     .k = 8,                                                                                       \
     .stages = 6,                                                                                  \
     .warps_m = 2,                                                                                 \
     .warps_n = 2,                                                                                 \
     .resident = 2,                                                                                \
     .speed = 0.88}
#define TINY_TILING                                                                                \
    {.m = 32,                                                                                      \
     .n = 32,                                                                                      \
     .k = 16,                                                                                      \
     .stages = 6,                                                                                  \
     .warps_m = 2,                                                                                 \
     .warps_n = 2,                                                                                 \
     .resident = 4,                                                                                \
     .speed = 0.6}
#define EACH_TILING(DO) DO(large, LARGE_TILING) DO(small, SMALL_TILING) DO(tiny, TINY_TILING)

enum { TEAM_MEMORY_BYTES = 6144 * sizeof(real) }; /* in f64, all that a kernel gets unasked */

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

typedef real pair __attribute__((vector_size(2 * sizeof(real)), may_alias));

struct operands {
    pair a[MOST_BLOCKS_M], b[MOST_BLOCKS_N][2];
};

struct sums {
    double at[MOST_BLOCKS_M][MOST_BLOCKS_N][4];
};

BEGIN_DECLARE_TARGET

/* The lanes that read together take a few rows of one step: 128 bytes in a row here. */
ALWAYS_INLINE int a_offset(struct tiling t, int row, int l) {
    return (int)((unsigned)l / STEP * (unsigned)t.m * STEP + (unsigned)l % STEP) + row * STEP;
}

/* Those lanes read four rows of B in the same columns. The XOR moves each to other banks. */
ALWAYS_INLINE int b_offset(struct tiling t, int l, int column) {
    return l * t.n + (column ^ (l & 6) * VECTOR);
}

/* The same place in the warp's block `j`. Only in f32 does the XOR reach that far. */
ALWAYS_INLINE int beside(int offset, int j) {
    return REAL_BITS == 32 ? offset ^ j * BLOCK_N : offset + j * BLOCK_N;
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
    const int first = b_offset(t, l, warp_column(t, thread) + 2 * group);
    b += step * STEP * t.n;
    UNROLLED for (int j = 0; j < blocks_n(t); j++) {
        to->b[j][0] = *(const pair *)&b[beside(first, j)];
        to->b[j][1] = *(const pair *)&b[beside(first, j) + t.n];
    }
    UNROLLED for (int i = 0; i < blocks_m(t); i++) {
        to->a[i] = *(const pair *)&a[i * BLOCK_M * STEP];
    }
}

ALWAYS_INLINE void multiply_operands(struct tiling t, const struct operands *from,
                                     struct sums *sums) {
    UNROLLED for (int i = 0; i < blocks_m(t); i++) {
        UNROLLED for (int j = 0; j < blocks_n(t); j++) {
            const pair *b = from->b[j];
            tensor_multiply_add(sums->at[i][j], (double[]){b[0][0], b[0][1], b[1][0], b[1][1]},
                                (double[]){from->a[i][0], from->a[i][1]});
        }
    }
}

ALWAYS_INLINE void store_pair(struct output out, int row, int column, pair values, bool aligned) {
    real *to = out.corner + row * out.stride + column;
    if (aligned && row < out.rows && column < out.columns) {
        *(pair *)to = values;
    }
    UNROLLED for (int e = 0; e < 2; e++) {
        if (!aligned && row < out.rows && column + e < out.columns) {
            to[e] = values[e];
        }
    }
}

ALWAYS_INLINE void store_sums(struct tiling t, unsigned thread, const struct sums *sums,
                              struct output out, bool aligned) {
    const int row = warp_row(t, thread) + (int)(thread % 4 * 2);
    const int column = warp_column(t, thread) + (int)(thread % WARP / 4 * 2);
    UNROLLED for (int i = 0; i < blocks_m(t); i++) {
        UNROLLED for (int j = 0; j < blocks_n(t); j++) {
            const double *block = sums->at[i][j];
            store_pair(out, row + i * BLOCK_M, column + j * BLOCK_N,
                       (pair){(real)block[0], (real)block[2]}, aligned);
            store_pair(out, row + i * BLOCK_M + 1, column + j * BLOCK_N,
                       (pair){(real)block[1], (real)block[3]}, aligned);
        }
    }
}

END_DECLARE_TARGET

#endif
