/* Where the tiles of `tuned` lie in C, and storing to them. */
#ifndef MATMUL_TUNED_OUTPUT_H
#define MATMUL_TUNED_OUTPUT_H

#include <stdbool.h>

#include "bench/matmul/kernel.h"
#include "bench/matmul/tuned/tiling.h"
#include "common/device/vector.h"

/* The widest access that a thread has. */
typedef real vector __attribute__((vector_size(16), may_alias));

enum { BAND = 16 }; /* rows of tiles: the teams that run together then cover about a square of C */

struct corner {
    int64_t row, column;
};

struct output {
    real *corner;
    int64_t stride;
    int rows, columns; /* that lie inside */
};

BEGIN_DECLARE_TARGET

/* Tiles are numbered down the columns of a band, so that teams with near numbers read the same
 * parts of A and B while those are in the L2 cache. */
ALWAYS_INLINE struct corner corner_of(struct tiling t, int64_t m, int64_t n, unsigned tile) {
    const unsigned down = (unsigned)divide_up(m, t.m), across = (unsigned)divide_up(n, t.n);
    const unsigned top = tile / across / BAND * BAND, within = tile - top * across;
    const unsigned height = down - top < BAND ? down - top : BAND;
    return (struct corner){(int64_t)(top + within % height) * t.m,
                           (int64_t)(within / height) * t.n};
}

ALWAYS_INLINE struct output tile_of_c(struct tiling t, int64_t m, int64_t n, real *c,
                                      struct corner corner) {
    return (struct output){c + corner.row * n + corner.column, n, (int)smaller(m - corner.row, t.m),
                           (int)smaller(n - corner.column, t.n)};
}

/* `aligned` promises that every row starts and ends on a vector's boundary. */
ALWAYS_INLINE void store_to_c(struct output out, int row, int column, vector values, bool aligned) {
    real *to = out.corner + row * out.stride + column;
    if (aligned) {
        if (row < out.rows && column < out.columns) {
            *(vector *)to = values;
        }
        return;
    }
    UNROLLED for (int e = 0; e < VECTOR; e++) {
        if (row < out.rows && column + e < out.columns) {
            to[e] = values[e];
        }
    }
}

END_DECLARE_TARGET

#endif
