/* `tuned` under GCC: two passes, as in `standard`. But the lanes pass their sums to each other in
 * inline PTX, and not through the team's arrays, which GCC keeps in device memory. */
#include "bench/scan/kernel.h"

#if HAS_SIMD_PTX
#include "bench/scan/warp_scan.h"

enum {
    VECTORS = 16,
    TILE = VECTORS * WARP_VECTOR
}; /* a lane loads this many vectors before it scans any */

BEGIN_DECLARE_TARGET
/* Of whole tiles. */
LANE_FUNCTION void sum_lane(int64_t length, const real *x, real *total, int lane) {
    real sum = 0;
    x += lane * VECTOR;
    UNROLLED_BY(1) for (int64_t first = 0; first < length; first += TILE) {
        real vectors[VECTORS][VECTOR];
        UNROLLED for (int r = 0; r < VECTORS; r++) {
            load_input(VECTOR, vectors[r], x + first + r * WARP_VECTOR);
        }
        issue_loads();
        UNROLLED for (int e = 0; e < VECTORS * VECTOR; e++) {
            sum += vectors[e / VECTOR][e % VECTOR];
        }
    }
    *total = sum_lanes(sum, lane, WARP_LANES);
}

LANE_FUNCTION void scan_lane(int64_t first, int64_t end, const real *x, real *sums,
                             const real *totals, int chunk, int lane) {
    real carry = 0;
    UNROLLED_BY(8) for (int earlier = lane; earlier < chunk; earlier += WARP_LANES) {
        carry += totals[earlier];
    }
    warp_barrier();
    carry = value_of_lane(scan_warp(carry, lane), WARP_LANES - 1);
    x += lane * VECTOR;
    sums += lane * VECTOR;
    UNROLLED_BY(1) for (; first + TILE <= end; first += TILE) {
        real vectors[VECTORS][VECTOR];
        UNROLLED for (int r = 0; r < VECTORS; r++) {
            load_input(VECTOR, vectors[r], x + first + r * WARP_VECTOR);
        }
        issue_loads();
        UNROLLED for (int r = 0; r < VECTORS; r++) {
            carry = scan_vector(true, 0, vectors[r], carry, sums + first + r * WARP_VECTOR, lane);
        }
    }
    UNROLLED_BY(1) for (; first < end; first += WARP_VECTOR) {
        const int left = (int)(end - first) - lane * VECTOR;
        real vector[VECTOR];
        load_lane(false, left, vector, x + first);
        carry = scan_vector(false, left, vector, carry, sums + first, lane);
    }
}
END_DECLARE_TARGET

SCAN_KERNEL(TYPED(scan_tuned), real) {
    const int64_t length = chunk_length(n, TILE, WARPS_WITH_KEPT_STACKS),
                  chunks = divide_up(n, length);
    real *totals = device_workspace(device, (size_t)chunks * sizeof *totals);
    TUNED_KERNEL(chunks, is_device_ptr(x, totals))
    FOR_TUNED_LANES(chunk, chunks - 1, lane) { /* None needs the last one's total. */
        sum_lane(length, x + chunk * length, &totals[chunk], lane);
    }
    TUNED_KERNEL(chunks, is_device_ptr(x, sums, totals))
    FOR_TUNED_LANES(chunk, chunks, lane) {
        scan_lane(chunk * length, smaller((chunk + 1) * length, n), x, sums, totals, (int)chunk,
                  lane);
    }
}
#endif
