/* A warp's share of a thin product: one patch of C, and some of K. The warps that share a patch add
 * up their sums as they finish, in a fixed order, so that one launch does all. */
#ifndef MATMUL_TUNED_THIN_H
#define MATMUL_TUNED_THIN_H

#include "bench/matmul/tuned/direct.h"
#include "common/device/warp.h"

enum {
    MOST_PAIRS = 8, /* of sums in a lane */
    FAN = 16,       /* parts that one warp adds up */
    DOT_ROWS = 4,   /* of a patch with no blocks, which is one column wide */
    DOT_STEPS = 8,
};

/* Where the parts of one patch meet. There is a place for each, and for each group's sum. */
struct partial_sums {
    real *sums;
    int *arrived; /* zero between launches */
};

ON_BOTH_SIDES bool is_dots(struct patch p) {
    return p.across == 0;
}

ON_BOTH_SIDES int patch_rows(struct patch p) {
    return is_dots(p) ? DOT_ROWS : p.down * BLOCK;
}

ON_BOTH_SIDES int patch_columns(struct patch p) {
    return is_dots(p) ? 1 : p.across * BLOCK;
}

ON_BOTH_SIDES int lane_sums(struct patch p) {
    return is_dots(p) ? DOT_ROWS : 2 * p.down * p.across;
}

/* Each level has a FAN-th of the last one's places, rounded up. */
ON_BOTH_SIDES int meeting_places(int parts) {
    return parts + parts / (FAN / 2) + 2;
}

BEGIN_DECLARE_TARGET
/* The tensor cores would leave most lanes with nothing to load, so here the lanes divide K. */
ALWAYS_INLINE void multiply_dots(struct view v, int part, int parts, int lane, double sums[][2]) {
    enum { DEPTH = DOT_STEPS * WARP_LANES };
    const real *a[DOT_ROWS];
    UNROLLED for (int i = 0; i < DOT_ROWS; i++) {
        a[i] = v.a + smaller(i, v.rows - 1) * v.k;
    }
    int64_t l = (int64_t)part * DEPTH + lane;
    UNROLLED_BY(1) for (; l - lane + DEPTH <= v.k; l += (int64_t)parts * DEPTH) {
        real left[DOT_STEPS][DOT_ROWS], right[DOT_STEPS];
        UNROLLED for (int s = 0; s < DOT_STEPS; s++) {
            right[s] = v.b[(l + s * WARP_LANES) * v.n];
            UNROLLED for (int i = 0; i < DOT_ROWS; i++) {
                left[s][i] = a[i][l + s * WARP_LANES];
            }
        }
        warp_barrier();
        UNROLLED for (int i = 0; i < DOT_ROWS; i++) {
            real sum = 0;
            UNROLLED for (int s = DOT_STEPS - 1; s >= 0; s--) {
                sum += left[s][i] * right[s];
            }
            sums[i / 2][i % 2] += sum;
        }
    }
    UNROLLED_BY(1) for (; l < v.k; l += WARP_LANES) {
        UNROLLED for (int i = 0; i < DOT_ROWS; i++) {
            sums[i / 2][i % 2] += a[i][l] * v.b[l * v.n];
        }
    }
}

ALWAYS_INLINE void store_dots(struct view v, real *c, int lane, double sums[][2]) {
    UNROLLED for (int i = 0; i < DOT_ROWS; i++) {
        const real all = scan_warp((real)sums[i / 2][i % 2], lane);
        if (lane == WARP_LANES - 1 && i < v.rows) {
            c[i * v.n] = all;
        }
    }
}

/* True in the last of `count` warps to get here, which then sees all that the others wrote. */
ALWAYS_INLINE bool is_last_warp(int *arrived, int count, int lane) {
    device_fence();
    warp_barrier();
    const bool last = lane == 0 && __atomic_add_fetch(arrived, 1, __ATOMIC_RELAXED) == count;
    if (last) {
        *arrived = 0;
    }
    const bool is_mine = word_of_lane(last, 0);
    if (is_mine) {
        device_fence();
        warp_barrier(); /* a shuffle orders no memory, so this passes lane 0's view to the others */
    }
    return is_mine;
}

/* The last of each FAN parts adds them up, and goes on as one part of the next level. True in the
 * one warp that ends with the whole sums. */
ALWAYS_INLINE bool join_parts(int count, struct partial_sums partial, int part, int parts, int lane,
                              double sums[][2]) {
    const int size = count * WARP_LANES;
    for (; parts > 1; part /= FAN, parts = (parts + FAN - 1) / FAN) {
        const int first = part / FAN * FAN, members = (int)smaller(parts - first, FAN);
        UNROLLED for (int e = 0; e < count; e++) {
            partial.sums[part * size + e * WARP_LANES + lane] = (real)sums[e / 2][e % 2];
        }
        if (!is_last_warp(partial.arrived + first, members, lane)) {
            return false;
        }
        real all[2 * MOST_PAIRS] = {0};
        UNROLLED_BY(4) for (int member = first; member < first + members; member++) {
            UNROLLED for (int e = 0; e < count; e++) {
                all[e] += partial.sums[member * size + e * WARP_LANES + lane];
            }
        }
        UNROLLED for (int e = 0; e < count; e++) {
            sums[e / 2][e % 2] = all[e];
        }
        partial = (struct partial_sums){partial.sums + parts * size, partial.arrived + parts};
    }
    return true;
}

ALWAYS_INLINE void multiply_part(struct patch p, int64_t m, int64_t n, int64_t k, const real *a,
                                 const real *b, real *c, struct partial_sums all, unsigned patch,
                                 int part, int parts, int lane) {
    const unsigned across = (unsigned)divide_up(n, patch_columns(p));
    const int64_t row = (int64_t)(patch / across) * patch_rows(p);
    const int64_t column = (int64_t)(patch % across) * patch_columns(p);
    const struct view v = view_at(m, n, k, a, b, row, column, patch_rows(p), patch_columns(p));
    double sums[MOST_PAIRS][2] = {{0}};
    if (is_dots(p)) {
        multiply_dots(v, part, parts, lane, sums);
    } else {
        multiply_slabs(p, v, part, parts, lane, sums);
    }
    const int64_t place = parts > 1 ? (int64_t)patch * meeting_places(parts) : 0;
    const struct partial_sums own = {all.sums + place * lane_sums(p) * WARP_LANES,
                                     all.arrived + place};
    if (!join_parts(lane_sums(p), own, part, parts, lane, sums)) {
        return;
    }
    if (is_dots(p)) {
        store_dots(v, c + row * n + column, lane, sums);
    } else {
        store_patch(p, v, c + row * n + column, lane, sums);
    }
}
END_DECLARE_TARGET

#endif
