/* One pass. A team scans its tile in registers, publishes the tile's total, and looks back: each
 * thread waits for the total of one earlier tile, and the last for the sum of all before those.
 * That relies on teams starting in order, as NVIDIA's GPUs do and OpenMP does not promise. */
#define BARE_TEAM HAS_BARE_KERNELS
#include "bench/scan/kernel.h"

#if HAS_BARE_KERNELS
#include "common/application/tuned.h"

enum {
    RUNS = 8, /* a thread's: with tiles of 32 KiB, looking back keeps up with the memory */
    WARP_ITEMS = WARP_LANES * RUNS * RUN,
    TILE = TEAM_WARPS * WARP_ITEMS,
    HALVES = sizeof(real) / sizeof(uint32_t),
};

/* Each word has 32 bits of a value and the number of the launch that wrote it. So it needs no fence
 * to be read, and no launch to clear it. */
struct notice {
    uint64_t words[HALVES];
};

struct warp_sums {
    real own[TEAM_WARPS], earlier[TEAM_WARPS];
};

BEGIN_DECLARE_TARGET
ALWAYS_INLINE void publish(struct notice *notice, real value, uint32_t launch) {
    uint32_t halves[HALVES];
    __builtin_memcpy(halves, &value, sizeof value);
    UNROLLED for (int h = 0; h < HALVES; h++) {
        __atomic_store_n(&notice->words[h], (uint64_t)launch << 32 | halves[h], __ATOMIC_RELAXED);
    }
}

ALWAYS_INLINE real wait_for(const struct notice *notice, uint32_t launch) {
    uint32_t halves[HALVES];
    for (bool arrived = false; !arrived;) {
        arrived = true;
        UNROLLED for (int h = 0; h < HALVES; h++) {
            const uint64_t word = __atomic_load_n(&notice->words[h], __ATOMIC_RELAXED);
            halves[h] = (uint32_t)word;
            arrived &= word >> 32 == launch;
        }
    }
    real value = 0;
    __builtin_memcpy(&value, halves, sizeof value);
    return value;
}

/* The sum of this lane's value and those of the lanes below it. */
ALWAYS_INLINE real scan_warp(real value, int lane) {
    UNROLLED for (int distance = 1; distance < WARP_LANES; distance *= 2) {
        const real below = value_of_lane(value, (lane - distance) & (WARP_LANES - 1));
        value += lane >= distance ? below : 0;
    }
    return value;
}

/* Scans the warp's elements in place, and returns their total. */
ALWAYS_INLINE real scan_runs(struct run runs[RUNS], int lane) {
    real carry = 0;
    UNROLLED for (int r = 0; r < RUNS; r++) {
        UNROLLED for (int e = 1; e < RUN; e++) {
            runs[r].at[e] += runs[r].at[e - 1];
        }
        /* Lane 0 gets the last lane's sum, which is the total. */
        const real below =
            value_of_lane(scan_warp(runs[r].at[RUN - 1], lane), (lane - 1) & (WARP_LANES - 1));
        UNROLLED for (int e = 0; e < RUN; e++) {
            runs[r].at[e] += lane > 0 ? carry + below : carry;
        }
        carry += value_of_lane(below, 0);
    }
    return carry;
}

/* The sum of everything before this warp's elements. `notices` has each tile's total, and then each
 * one's running sum. */
ALWAYS_INLINE real look_back(real warp_total, struct notice *notices, uint32_t launch,
                             struct warp_sums *sums) {
    const int tile = team_number(), me = thread_number(), warp = me / WARP_LANES;
    struct notice *running = notices + team_count();
    if (me % WARP_LANES == 0) {
        sums->own[warp] = warp_total;
    }
    team_barrier();
    real total = 0, in_tile = 0, before = 0;
    UNROLLED for (int w = 0; w < TEAM_WARPS; w++) {
        in_tile = w == warp ? total : in_tile;
        total += sums->own[w];
    }
    if (me == 0) {
        publish(&notices[tile], total, launch);
    }
    const int earlier = tile - 1 - me;
    const real heard =
        earlier < 0 ? 0 : wait_for((me == TEAM_LANES - 1 ? running : notices) + earlier, launch);
    const real of_warp = scan_warp(heard, me % WARP_LANES);
    if (me % WARP_LANES == WARP_LANES - 1) {
        sums->earlier[warp] = of_warp;
    }
    team_barrier();
    UNROLLED for (int w = 0; w < TEAM_WARPS; w++) {
        before += sums->earlier[w];
    }
    if (me == 0) {
        publish(&running[tile], before + total, launch);
    }
    return before + in_tile;
}

/* The pointers are at the lane's first run, from which `left` elements remain. */
ALWAYS_INLINE void scan_lane(bool whole, int left, const real *x, real *sums,
                             struct notice *notices, uint32_t launch, struct warp_sums *memory) {
    struct run runs[RUNS];
    UNROLLED for (int r = 0; r < RUNS; r++) {
        const int i = r * WARP_LANES * RUN;
        if (whole) {
            load_run(runs[r].at, x + i);
        }
        UNROLLED for (int e = 0; e < RUN; e++) {
            runs[r].at[e] = whole ? runs[r].at[e] : i + e < left ? x[i + e] : 0;
        }
    }
    const real before =
        look_back(scan_runs(runs, thread_number() % WARP_LANES), notices, launch, memory);
    UNROLLED for (int r = 0; r < RUNS; r++) {
        const int i = r * WARP_LANES * RUN;
        UNROLLED for (int e = 0; e < RUN; e++) {
            runs[r].at[e] += before;
            if (!whole && i + e < left) {
                sums[i + e] = runs[r].at[e];
            }
        }
        if (whole) {
            store_run(sums + i, runs[r].at);
        }
    }
}
END_DECLARE_TARGET

SCAN_KERNEL(TYPED(scan_tuned), real) {
    static uint32_t launches = HALVES; /* odd in one type and even in the other */
    const uint32_t launch = launches += 2;
    const int64_t tiles = divide_up(n, TILE);
    struct notice *notices = device_counters(device, 2 * (size_t)tiles * sizeof *notices);
    TUNED_KERNEL(tiles, is_device_ptr(x, sums, notices)) {
        struct warp_sums memory;
        IN_TEAM_MEMORY(memory)
        const int64_t start = (int64_t)team_number() * TILE;
        const int64_t first =
            start + thread_number() / WARP_LANES * WARP_ITEMS + thread_number() % WARP_LANES * RUN;
        const bool starts = tuned_team_starts(proof);
        if (starts && start + TILE <= n) {
            scan_lane(true, 0, x + first, sums + first, notices, launch, &memory);
        } else if (starts) {
            scan_lane(false, (int)(n - first), x + first, sums + first, notices, launch, &memory);
        }
    }
}
#endif
