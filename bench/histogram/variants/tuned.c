/* A team counts a chunk in one set of bins on the chip, where the hardware merges a warp's equal
 * keys. Nothing is cleared first: the teams add to counters that are zero between launches, and the
 * one that finishes last moves them to the result. */
#include "common/application/tuned.h"
#include "bench/histogram/kernel.h"

#if HAS_PTX_KERNELS
enum {
    VECTORS = FEW_WARPS ? 16 : 4, /* that a lane loads at once */
    BATCH = TEAM_LANES * VECTORS * VECTOR,
    TEAMS_A_MULTIPROCESSOR = 4, /* They keep the memory busy. More would only add more bins. */
};

struct bins {
    int32_t at[BINS];
};

struct running {
    int32_t counts[BINS];
    unsigned arrived;
};

BEGIN_DECLARE_TARGET
LANE_FUNCTION void count_lane(int length, const real *keys, int32_t *counts,
                              struct running *running, unsigned chunks, struct bins *bins,
                              int lane) {
    for (int bin = lane; bin < BINS; bin += TEAM_LANES) {
        bins->at[bin] = 0;
    }
    team_barrier();
    UNROLLED_BY(1) for (; length >= BATCH; length -= BATCH, keys += BATCH) {
        real loaded[VECTORS][VECTOR];
        UNROLLED for (int v = 0; v < VECTORS; v++) {
            load_once(VECTOR, loaded[v], keys + (v * TEAM_LANES + lane) * VECTOR);
        }
        issue_loads();
        UNROLLED for (int e = 0; e < VECTORS * VECTOR; e++) {
            increment_in_team_memory(&bins->at[bin_of(loaded[e / VECTOR][e % VECTOR])]);
        }
    }
    UNROLLED_BY(1) for (int i = lane; i < length; i += TEAM_LANES) {
        increment_in_team_memory(&bins->at[bin_of(keys[i])]);
    }
    team_barrier();
    for (int bin = lane; bin < BINS; bin += TEAM_LANES) {
        add_in_device_memory(&running->counts[bin], bins->at[bin]);
    }
    if (team_arrives_last(&running->arrived, chunks, lane)) {
        for (int bin = lane; bin < BINS; bin += TEAM_LANES) {
            counts[bin] = *(volatile int32_t *)&running->counts[bin];
            running->counts[bin] = 0;
        }
    }
}
END_DECLARE_TARGET

HISTOGRAM_KERNEL(TYPED(histogram_tuned), real) {
    const int teams_wanted = resident_teams(TEAMS_A_MULTIPROCESSOR, device);
    const int64_t length = chunk_length(n, BATCH, teams_wanted), chunks = divide_up(n, length);
    struct running *running = device_counters(device, sizeof *running);
    TUNED_KERNEL(chunks, is_device_ptr(keys, counts, running)) {
        TEAM_MEMORY(struct bins, bins)
        FOR_TUNED_LANES(chunk, chunks, lane) {
            count_lane((int)smaller(n - chunk * length, length), keys + chunk * length, counts,
                       running, (unsigned)chunks, bins, lane);
        }
    }
}
#endif
