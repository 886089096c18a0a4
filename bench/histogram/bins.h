/* A team counts a chunk in bins of its own, and adds each to the shared ones once. */
#ifndef HISTOGRAM_BINS_H
#define HISTOGRAM_BINS_H

#include "bench/histogram/kernel.h"

/* In team memory each lane of a warp has a copy, in a bank of its own, so that no keys collide.
 * GCC's bins are in device memory, where the fewer cache lines they fill the better. */
enum { COPIES = COMPILER_IS_GCC ? 1 : WARP_LANES, BATCH = TEAM_LANES * LANE_ITEMS };

BEGIN_DECLARE_TARGET
/* All of a batch are loaded before any is counted. A key past the end adds 0 to the first bin. */
LANE_FUNCTION void count_lane(const real *keys, int64_t first, int64_t end,
                              int32_t bins[BINS][COPIES], int copy) {
    UNROLLED_BY(1) for (int64_t i = first; i < end; i += BATCH) {
        const int left = (int)(end - i);
        real loaded[LANE_ITEMS];
        UNROLLED for (int e = 0; e < LANE_ITEMS; e++) {
            loaded[e] = e * TEAM_LANES < left ? keys[i + e * TEAM_LANES] : 0;
        }
        UNROLLED for (int e = 0; e < LANE_ITEMS; e++) {
            ATOMIC_ADD(bins[bin_of(loaded[e])][copy], e * TEAM_LANES < left);
        }
    }
}

ALWAYS_INLINE void count_chunk(int64_t n, int64_t length, const real *keys, int32_t *counts,
                               int64_t chunk, int32_t bins[BINS][COPIES]) {
    const int64_t end = smaller((chunk + 1) * length, n);
    FOR_TEAM_LANES(lane) {
        for (int i = lane; i < BINS * COPIES; i += TEAM_LANES) {
            bins[i / COPIES][i % COPIES] = 0;
        }
    }
    TEAM_BARRIER
    FOR_TEAM_LANES(lane) {
        count_lane(keys, chunk * length + lane, end, bins, lane % COPIES);
    }
    TEAM_BARRIER
    FOR_TEAM_LANES(lane) {
        for (int bin = lane; bin < BINS; bin += TEAM_LANES) {
            int32_t sum = 0;
            UNROLLED for (int copy = 0; copy < COPIES; copy++) {
                sum += bins[bin][(copy + lane) % COPIES];
            }
            ATOMIC_ADD(counts[bin], sum);
        }
    }
    TEAM_BARRIER
}
END_DECLARE_TARGET

#endif
