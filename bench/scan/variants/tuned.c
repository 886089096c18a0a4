/* One pass. A team copies its tile to team memory, publishes the tile's total, and looks back: each
 * thread waits for the total of one earlier tile, and the last for the sum of all before those.
 * That relies on teams starting in order, as NVIDIA's GPUs do and OpenMP does not promise. */
#include "bench/scan/kernel.h"

#if HAS_BARE_KERNELS
#include "bench/scan/warp_scan.h"
#include "common/application/tuned.h"

enum {
    VECTORS = 8, /* a thread's: with tiles of 32 KiB, looking back keeps up with the memory */
    WARP_ITEMS = VECTORS * WARP_VECTOR,
    TILE = TEAM_WARPS * WARP_ITEMS,
    AHEAD = 128, /* tiles. A team fetches that one, so that the memory works while teams wait */
    HALVES = sizeof(real) / sizeof(uint32_t),
};

/* Each word has 32 bits of a value and the number of the launch that wrote it. So it needs no fence
 * to be read, and no launch to clear it. */
struct notice {
    uint64_t words[HALVES];
};

/* A tile waits here, since registers would hold too few to keep the memory busy. */
struct tile_memory {
    struct vector vectors[VECTORS][TEAM_LANES];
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

/* The sum of everything before this warp's elements, whose total its last lane passes. `notices`
 * has each tile's total, and then each one's running sum. */
ALWAYS_INLINE real look_back(real warp_total, struct notice *notices, uint32_t launch,
                             struct tile_memory *sums) {
    const int tile = team_number(), me = thread_number(), warp = me / WARP_LANES;
    struct notice *running = notices + team_count();
    if (me % WARP_LANES == WARP_LANES - 1) {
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

/* `x` is at the lane's first vector. Unless the tile is `whole`, `left` elements remain from there.
 * Returns their sum. */
ALWAYS_INLINE real keep_vectors(bool whole, int left, const real *x, struct tile_memory *memory) {
    real vectors[VECTORS][VECTOR], sum = 0;
    UNROLLED for (int r = 0; r < VECTORS; r++) {
        load_lane(whole, left - r * WARP_VECTOR, vectors[r], x + r * WARP_VECTOR);
    }
    UNROLLED for (int r = 0; r < VECTORS; r++) {
        UNROLLED for (int e = 0; e < VECTOR; e++) {
            sum += vectors[r][e];
        }
        store_vector(memory->vectors[r][thread_number()].at, vectors[r]);
    }
    return sum;
}

ALWAYS_INLINE void scan_vectors(bool whole, int left, real carry, real *sums,
                                const struct tile_memory *memory) {
    const int lane = thread_number() % WARP_LANES;
    UNROLLED_BY(4) for (int r = 0; r < VECTORS; r++) {
        real vector[VECTOR];
        load_vector(vector, memory->vectors[r][thread_number()].at);
        carry =
            scan_vector(whole, left - r * WARP_VECTOR, vector, carry, sums + r * WARP_VECTOR, lane);
    }
}

ALWAYS_INLINE void scan_lane(bool whole, int left, const real *x, real *sums,
                             struct notice *notices, uint32_t launch, struct tile_memory *memory) {
    const real so_far =
        scan_warp(keep_vectors(whole, left, x, memory), thread_number() % WARP_LANES);
    scan_vectors(whole, left, look_back(so_far, notices, launch, memory), sums, memory);
}
END_DECLARE_TARGET

SCAN_KERNEL(TYPED(scan_tuned), real) {
    static uint32_t launches = HALVES; /* odd in one type and even in the other */
    const uint32_t launch = launches += 2;
    const int64_t tiles = divide_up(n, TILE);
    struct notice *notices = device_counters(device, 2 * (size_t)tiles * sizeof *notices);
    TUNED_KERNEL(tiles, is_device_ptr(x, sums, notices)) {
        struct tile_memory memory;
        IN_TEAM_MEMORY(memory)
        const int64_t start = (int64_t)team_number() * TILE;
        const int64_t first = start + thread_number() / WARP_LANES * WARP_ITEMS +
                              thread_number() % WARP_LANES * VECTOR;
        const bool starts = tuned_team_starts(proof);
        if (starts && start + (AHEAD + 1) * TILE <= n) {
            prefetch_line(x + start + AHEAD * TILE + thread_number() * (TILE / TEAM_LANES));
        }
        if (starts && start + TILE <= n) {
            scan_lane(true, 0, x + first, sums + first, notices, launch, &memory);
        } else if (starts) {
            scan_lane(false, (int)(n - first), x + first, sums + first, notices, launch, &memory);
        }
    }
}
#endif
