/* A team scans a chunk, tile by tile, given the totals of the chunks before it. A tile passes
 * through team memory, so that the warps read and write in order while each lane scans neighbours.
 */
#ifndef SCAN_CHUNK_H
#define SCAN_CHUNK_H

#include "bench/scan/kernel.h"

enum {
    /* Odd, so that the lanes' elements lie in different banks. */
    ITEMS = (COMPILER_IS_GCC ? 16 : LANE_ITEMS) + 1,
    TILE = TEAM_LANES * ITEMS,
    GROUP = 16, /* lanes whose totals one lane adds up */
    GROUPS = TEAM_LANES / GROUP,
};

struct scan_memory {
    real items[TILE], lanes[TEAM_LANES], groups[GROUPS];
};

BEGIN_DECLARE_TARGET
/* Of the first `count` values, where there are `most`. */
ALWAYS_INLINE real sum_of(const real *values, int count, int most) {
    real sum = 0;
    UNROLLED for (int i = 0; i < most; i++) {
        sum += i < count ? values[i] : 0;
    }
    return sum;
}

/* Adds up the lanes' totals by groups, and returns the sum of all. */
ALWAYS_INLINE real add_lanes(struct scan_memory *memory) {
    TEAM_BARRIER
    FOR_TEAM_LANES(lane) {
        if (lane < GROUPS) {
            memory->groups[lane] = sum_of(memory->lanes + lane * GROUP, GROUP, GROUP);
        }
    }
    TEAM_BARRIER
    return sum_of(memory->groups, GROUPS, GROUPS);
}

LANE_FUNCTION void copy_lane(int count, const real *x, real *items, int lane) {
    real loaded[ITEMS];
    UNROLLED for (int e = 0; e < ITEMS; e++) {
        loaded[e] = lane + e * TEAM_LANES < count ? x[lane + e * TEAM_LANES] : 0;
    }
    UNROLLED for (int e = 0; e < ITEMS; e++) {
        items[lane + e * TEAM_LANES] = loaded[e];
    }
}

/* Returns the tile's total. */
ALWAYS_INLINE real scan_tile(int count, const real *x, real *sums, real carry,
                             struct scan_memory *memory) {
    FOR_TEAM_LANES(lane) {
        copy_lane(count, x, memory->items, lane);
    }
    TEAM_BARRIER
    FOR_TEAM_LANES(lane) {
        memory->lanes[lane] = sum_of(memory->items + lane * ITEMS, ITEMS, ITEMS);
    }
    const real total = add_lanes(memory);
    FOR_TEAM_LANES(lane) {
        real sum = carry + sum_of(memory->groups, lane / GROUP, GROUPS) +
                   sum_of(memory->lanes + lane / GROUP * GROUP, lane % GROUP, GROUP);
        UNROLLED for (int e = 0; e < ITEMS; e++) {
            memory->items[lane * ITEMS + e] = sum += memory->items[lane * ITEMS + e];
        }
    }
    TEAM_BARRIER
    FOR_TEAM_LANES(lane) {
        UNROLLED for (int e = 0; e < ITEMS; e++) {
            if (lane + e * TEAM_LANES < count) {
                sums[lane + e * TEAM_LANES] = memory->items[lane + e * TEAM_LANES];
            }
        }
    }
    return total;
}

ALWAYS_INLINE void scan_chunk(int64_t n, int64_t length, const real *x, real *sums,
                              const real *totals, int64_t chunk, struct scan_memory *memory) {
    FOR_TEAM_LANES(lane) {
        real sum = 0;
        for (int64_t earlier = lane; earlier < chunk; earlier += TEAM_LANES) {
            sum += totals[earlier];
        }
        memory->lanes[lane] = sum;
    }
    real carry = add_lanes(memory);
    for (int64_t i = chunk * length; i < smaller((chunk + 1) * length, n); i += TILE) {
        carry += scan_tile((int)smaller(n - i, TILE), x + i, sums + i, carry, memory);
    }
}
END_DECLARE_TARGET

#endif
