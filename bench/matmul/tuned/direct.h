/* A warp feeds the f64 tensor cores straight from device memory, with no team memory and no
 * barrier. f32 is widened on the way. The instruction is free to number its columns and its steps
 * of K in any order, so where rows are aligned a lane takes neighbouring ones, 16 bytes at a time.
 */
#ifndef MATMUL_TUNED_DIRECT_H
#define MATMUL_TUNED_DIRECT_H

#include <stdbool.h>

#include "bench/matmul/kernel.h"
#include "common/device/ptx.h"
#include "common/device/vector.h"

enum {
    BLOCK = 8, /* the side of the block of C that one instruction updates */
    QUAD = 4,  /* its steps of K, and the lanes that share a row */
    MOST_BLOCKS = 8,
    MOST_STEPS = 16,
};

/* Kernels take one as a constant, so every loop over these unrolls. */
struct patch {
    int down, across; /* blocks */
    int vectors;      /* of K, that a lane loads before it uses any */
    bool aligned;     /* every row of A, and of B where it is read in vectors, starts on a vector */
};

/* The operands as seen from a patch's corner, and how much of the patch lies inside C. */
struct view {
    const real *a, *b;
    int64_t n, k;
    int rows, columns;
};

/* A lane's rows of A and columns of B. */
struct sources {
    const real *a[MOST_BLOCKS], *b[MOST_BLOCKS];
};

/* Its part of a slab of A. */
struct left {
    real at[MOST_BLOCKS][MOST_STEPS];
};

BEGIN_DECLARE_TARGET
ALWAYS_INLINE struct view view_at(int64_t m, int64_t n, int64_t k, const real *a, const real *b,
                                  int64_t row, int64_t column, int height, int width) {
    const int rows = (int)smaller(m - row, height), columns = (int)smaller(n - column, width);
    return (struct view){a + row * k, b + column, n, k, rows, columns};
}

/* Instructions' worth of K. */
ALWAYS_INLINE int slab_steps(struct patch p) {
    return VECTOR * p.vectors;
}

/* Elements in one load. */
ALWAYS_INLINE int a_width(struct patch p) {
    return p.aligned ? VECTOR : 1;
}

ALWAYS_INLINE int b_width(struct patch p) {
    return p.aligned && p.across >= QUAD ? VECTOR : 1;
}

/* The column of the patch that the instruction sees as `index` of block `j`. */
ALWAYS_INLINE int column_in_patch(struct patch p, int j, int index) {
    return (j / b_width(p) * BLOCK + index) * b_width(p) + j % b_width(p);
}

/* Rows and columns past the edge repeat the last. */
ALWAYS_INLINE struct sources aim_lane(struct patch p, struct view v, int lane) {
    struct sources from;
    UNROLLED for (int i = 0; i < p.down; i++) {
        from.a[i] = v.a + smaller(i * BLOCK + lane / QUAD, v.rows - 1) * v.k;
    }
    UNROLLED for (int j = 0; j < p.across; j += b_width(p)) {
        from.b[j] = v.b + smaller(column_in_patch(p, j, lane / QUAD), v.columns - b_width(p));
    }
    return from;
}

/* The step of K that a lane gives to instruction `s` of the slab at `l`. */
ALWAYS_INLINE int64_t step_in_slab(struct patch p, int64_t l, int s, int lane) {
    return l + lane % QUAD * a_width(p) + (s / a_width(p) * QUAD * a_width(p) + s % a_width(p));
}

ALWAYS_INLINE void load_left(struct patch p, const struct sources *from, int64_t l, int lane,
                             struct left *left) {
    UNROLLED for (int s = 0; s < slab_steps(p); s += a_width(p)) {
        UNROLLED for (int i = 0; i < p.down; i++) {
            load_elements(a_width(p), &left->at[i][s], from->a[i] + step_in_slab(p, l, s, lane));
        }
    }
}

ALWAYS_INLINE void load_right(struct patch p, const struct sources *from, int64_t row, int64_t n,
                              real right[MOST_BLOCKS]) {
    UNROLLED for (int j = 0; j < p.across; j += b_width(p)) {
        load_elements(b_width(p), &right[j], from->b[j] + row * n);
    }
}

ALWAYS_INLINE void add_step(struct patch p, const struct left *left, int s,
                            const real right[MOST_BLOCKS], double sums[][2]) {
    UNROLLED for (int block = 0; block < p.down * p.across; block++) {
        multiply_add_8x8(sums[block], left->at[block / p.across][s], right[block % p.across]);
    }
}

/* Adds what is left of K from `l` on, which is less than a slab. Steps past the end count 0 times.
 */
ALWAYS_INLINE void add_rest(struct patch p, struct view v, const struct sources *from, int64_t l,
                            int lane, double sums[][2]) {
    UNROLLED_BY(1) for (; l < v.k; l += QUAD) {
        const int64_t own = l + lane % QUAD, inside = smaller(own, v.k - 1);
        const real times = (real)(1 - smaller(own - inside, 1));
        struct left left;
        real right[MOST_BLOCKS];
        UNROLLED for (int i = 0; i < p.down; i++) {
            left.at[i][0] = times * load_one(from->a[i] + inside);
        }
        load_right(p, from, inside, v.n, right);
        add_step(p, &left, 0, right, sums);
    }
}

/* Adds every `parts`-th slab of K from `part` on. */
ALWAYS_INLINE void multiply_slabs(struct patch p, struct view v, int part, int parts, int lane,
                                  double sums[][2]) {
    const struct sources from = aim_lane(p, v, lane);
    const int depth = QUAD * slab_steps(p);
    int64_t l = (int64_t)part * depth;
    UNROLLED_BY(1) for (; l + depth <= v.k; l += (int64_t)parts * depth) {
        struct left left;
        real right[MOST_STEPS][MOST_BLOCKS];
        load_left(p, &from, l, lane, &left);
        UNROLLED for (int s = 0; s < slab_steps(p); s++) {
            load_right(p, &from, step_in_slab(p, l, s, lane), v.n, right[s]);
        }
        warp_barrier(); /* or the assembler would save registers by holding loads back */
        UNROLLED for (int s = 0; s < slab_steps(p); s++) {
            add_step(p, &left, s, right[s], sums);
        }
    }
    add_rest(p, v, &from, l, lane, sums);
}

ALWAYS_INLINE void store_patch(struct patch p, struct view v, real *c, int lane, double sums[][2]) {
    UNROLLED for (int e = 0; e < 2 * p.down * p.across; e++) {
        const int row = e / 2 / p.across * BLOCK + lane / QUAD;
        const int column = column_in_patch(p, e / 2 % p.across, lane % QUAD * 2 + e % 2);
        if (row < v.rows && column < v.columns) {
            c[row * v.n + column] = (real)sums[e / 2][e % 2];
        }
    }
}
END_DECLARE_TARGET

#endif
