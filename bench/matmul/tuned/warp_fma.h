/* A warp's share of `tuned` in f32, where no tensor core is faster: fused multiply-adds on a block
 * of registers. */
#ifndef MATMUL_TUNED_WARP_FMA_H
#define MATMUL_TUNED_WARP_FMA_H

#include "bench/matmul/tuned/output.h"
#include "bench/matmul/tuned/ptx.h"
#include "bench/matmul/tuned/tiling.h"

/* 8 x 8 sums a thread keep a team under 168 registers, so three share a multiprocessor. That hides
 * more waiting than a larger block would save in loads. The small tile is for small products. */
#define LARGE_TILING                                                                               \
    {.m = 64, .n = 128, .k = 8, .stages = 4, .warps_m = 2, .warps_n = 2, .resident = 3, .speed = 1}
#define SMALL_TILING                                                                               \
    {.m = 64,                                                                                      \
     .n = 64,                                                                                      \
     .k = 8,                                                                                       \
     .stages = 6,                                                                                  \
     .warps_m = 2,                                                                                 \
     .warps_n = 2,                                                                                 \
     .resident = 4,                                                                                \
     .speed = 0.83}

#define EACH_TILING(DO) DO(large, LARGE_TILING) DO(small, SMALL_TILING)

/* The small tiling's stages, and no more: that would leave room for fewer teams on sm_80 to sm_89.
 */
enum { TEAM_MEMORY_BYTES = 25344 };

enum {
    STEP = 1,         /* of K, for each set of operands in registers */
    A_IN_VECTORS = 0, /* A is transposed as it is copied, element by element */
    A_PADDING = 4,    /* to each row of that transpose: those copies then meet no bank twice */
    COPIES_FIRST = 0, /* after a barrier the operands are wanted sooner than the next slab */
    LANES_M = 4,
    LANES_N = 8,
    MOST_ROWS = 8,
    MOST_COLUMNS = 8,
};

struct operands {
    vector a[MOST_ROWS / VECTOR], b[MOST_COLUMNS / VECTOR];
};

struct sums {
    real at[MOST_ROWS][MOST_COLUMNS];
};

BEGIN_DECLARE_TARGET

ALWAYS_INLINE int a_offset(struct tiling t, int row, int l) {
    return l * (t.m + A_PADDING) + row;
}

ALWAYS_INLINE int b_offset(struct tiling t, int l, int column) {
    return l * t.n + column;
}

ALWAYS_INLINE int thread_rows(struct tiling t) {
    return t.m / t.warps_m / LANES_M;
}

ALWAYS_INLINE int thread_columns(struct tiling t) {
    return t.n / t.warps_n / LANES_N;
}

/* A thread has vectors of four rows and of four columns, interleaved with the other lanes'. The
 * lanes are in Z order, so that four neighbours share two vectors of each, which team memory serves
 * faster.
 */
ALWAYS_INLINE int row_of(struct tiling t, unsigned thread, int i) {
    const unsigned lane_m = (thread >> 1 & 1) | (thread >> 3 & 2);
    return (int)(thread / WARP / (unsigned)t.warps_n * (unsigned)(t.m / t.warps_m) +
                 lane_m * VECTOR) +
           i / VECTOR * LANES_M * VECTOR + i % VECTOR;
}

ALWAYS_INLINE int column_of(struct tiling t, unsigned thread, int j) {
    const unsigned lane_n = (thread & 1) | (thread >> 1 & 6);
    return (int)(thread / WARP % (unsigned)t.warps_n * (unsigned)(t.n / t.warps_n) +
                 lane_n * VECTOR) +
           j * LANES_N;
}

ALWAYS_INLINE void load_operands(struct tiling t, unsigned thread, const real *a, const real *b,
                                 int step, struct operands *to) {
    UNROLLED for (int i = 0; i < thread_rows(t); i += VECTOR) {
        to->a[i / VECTOR] = *(const vector *)&a[a_offset(t, row_of(t, thread, i), step)];
    }
    UNROLLED for (int j = 0; j < thread_columns(t); j += VECTOR) {
        to->b[j / VECTOR] = *(const vector *)&b[b_offset(t, step, column_of(t, thread, j))];
    }
}

/* Down one column and up the next, so that each multiply-add shares an operand with the last. The
 * hardware then reads two registers for it, not three. */
ALWAYS_INLINE void multiply_operands(struct tiling t, const struct operands *from,
                                     struct sums *sums) {
    UNROLLED for (int j = 0; j < thread_columns(t); j++) {
        UNROLLED for (int along = 0; along < thread_rows(t); along++) {
            const int i = j % 2 ? thread_rows(t) - 1 - along : along;
            sums->at[i][j] += from->a[i / VECTOR][i % VECTOR] * from->b[j / VECTOR][j % VECTOR];
        }
    }
}

/* A vector store needs its four sums in neighbouring registers. Adding zero makes a copy for it,
 * and leaves the assembler free to put each sum in the bank that its operands are not in: worth 9%.
 */
ALWAYS_INLINE void store_sums(struct tiling t, unsigned thread, const struct sums *sums,
                              struct output out, bool aligned) {
    UNROLLED for (int i = 0; i < thread_rows(t); i++) {
        UNROLLED for (int j = 0; j < thread_columns(t); j += VECTOR) {
            const real *values = &sums->at[i][j];
            store_to_c(out, row_of(t, thread, i), column_of(t, thread, j),
                       (vector){values[0], values[1], values[2], values[3]} + 0.0F, aligned);
        }
    }
}

END_DECLARE_TARGET

#endif
