/* A lane's part of a tuned loop. A warp takes a tile, and each of its lanes issues all of its loads
 * before it uses the first. */
#ifndef STREAM_LANE_H
#define STREAM_LANE_H

#include "bench/stream/kernel.h"
#include "bench/stream/tuning.h"
#include "common/device/resources.h"
#include "common/device/team.h"
#include "common/device/vector.h"

enum {
    PART = LANE_BYTES / sizeof(real),
    TILE = TILE_BYTES / sizeof(real),
};

/* On a GPU, GCC's `parallel` costs more than the loop. A team is then one warp, and needs none. */
static inline bool has_teams_of_one_warp(int device) {
    return COMPILER_IS_GCC && !is_cpu(device_numbered(device));
}

BEGIN_DECLARE_TARGET
ALWAYS_INLINE real apply(enum operation operation, real a, real b) {
    return operation == COPY    ? a
           : operation == SCALE ? SCALAR * a
           : operation == ADD   ? a + b
           : operation == TRIAD ? a + SCALAR * b
                                : a * b;
}

/* With one running sum, the assembler would hold each load back until the one before it is used. */
ALWAYS_INLINE real sum_in_pairs(real values[PART]) {
    UNROLLED for (int e = PART - 1; e > 0; e--) {
        values[(e - 1) / 2] += values[e];
    }
    return values[0];
}

/* One lane's part of the last tile, where that is not whole. */
ALWAYS_INLINE real ragged_part(enum operation operation, int64_t first, int64_t n, const real *a,
                               const real *b, real *c) {
    real sum = 0;
    UNROLLED_BY(1) for (int64_t i = first; i < n; i += WARP_LANES) {
        const real value = apply(operation, a[i], b[i]);
        if (operation == DOT) {
            sum += value;
        } else {
            c[i] = value;
        }
    }
    return sum;
}

/* One lane's part of its tile: vectors that lie a warp apart, so that each access has no gaps. DOT
 * returns that part's sum, and stores nothing. */
ALWAYS_INLINE real lane_part(enum operation operation, int64_t lane, int64_t n, const real *a,
                             const real *b, real *c) {
    const int64_t tile = (int64_t)((uint64_t)lane / WARP_LANES) * TILE;
    const int64_t place = (int64_t)((uint64_t)lane % WARP_LANES);
    if (tile + TILE > n) {
        return ragged_part(operation, tile + place, n, a, b, c);
    }
    const int64_t first = tile + place * VECTOR;
    real values[PART], others[PART];
    UNROLLED for (int e = 0; e < PART; e += VECTOR) {
        load_vector(values + e, a + first + e * WARP_LANES);
        if (operation != COPY && operation != SCALE) {
            load_vector(others + e, b + first + e * WARP_LANES);
        }
    }
    UNROLLED for (int e = 0; e < PART; e++) {
        values[e] =
            apply(operation, values[e], operation == COPY || operation == SCALE ? 0 : others[e]);
    }
    if (operation == DOT) {
        return sum_in_pairs(values);
    }
    UNROLLED for (int e = 0; e < PART; e += VECTOR) {
        store_vector(c + first + e * WARP_LANES, values + e);
    }
    return 0;
}
END_DECLARE_TARGET

#endif
