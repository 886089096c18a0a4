/* A team counts a chunk in bins of its own, and adds each to the shared ones once. */
#ifndef HISTOGRAM_BINS_H
#define HISTOGRAM_BINS_H

#include "bench/histogram/kernel.h"

enum {
    /* Of the bins, so that fewer keys collide. GCC's teams are many, so they have one. */
    COPIES = COMPILER_IS_GCC ? 1 : 4,
    KEYS = COMPILER_IS_GCC ? 256 / sizeof(real) : LANE_ITEMS, /* that a lane loads at once */
    BATCH = TEAM_LANES * KEYS,
    /* Enough to keep the memory busy, and no more: each must clear and add its bins. */
    TEAMS_A_MULTIPROCESSOR = 4,
};

static inline int64_t keys_in_chunk(int64_t n, int device) {
    const int resident = TEAMS_A_MULTIPROCESSOR * device_numbered(device)->gpu.multiprocessors;
    return chunk_length(n, BATCH, chosen_or(COMPILER_IS_GCC ? 0 : resident, MOST_CHUNKS));
}

#if PTX_IN_LANES && COMPILER_IS_GCC
#include "common/device/ptx.h"
#define COUNT_IN_TEAM(bin) increment_in_team_memory(&(bin))
#else
#define COUNT_IN_TEAM(bin) ATOMIC_ADD(bin, 1)
#endif

BEGIN_DECLARE_TARGET
/* All of a batch are loaded before any is counted. */
LANE_FUNCTION void count_lane(const real *keys, int64_t first, int64_t end,
                              int32_t bins[BINS][COPIES], int copy) {
    UNROLLED_BY(1) for (; first + BATCH - TEAM_LANES < end; first += BATCH) {
        real loaded[KEYS];
        UNROLLED for (int e = 0; e < KEYS; e++) {
            loaded[e] = load_one(keys + first + e * TEAM_LANES);
        }
        UNROLLED for (int e = 0; e < KEYS; e++) {
            COUNT_IN_TEAM(bins[bin_of(loaded[e])][copy]);
        }
    }
    UNROLLED_BY(1) for (; first < end; first += TEAM_LANES) {
        COUNT_IN_TEAM(bins[bin_of(keys[first])][copy]);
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
