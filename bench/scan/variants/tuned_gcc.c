/* `tuned` under GCC: two passes, as in `standard`. But the lanes pass their sums to each other in
 * inline PTX, and not through the team's arrays, which GCC keeps in device memory. */
#include "bench/scan/kernel.h"

#if HAS_SIMD_PTX
#include "bench/reduce/kernel.h"
#include "bench/scan/run.h"

REDUCE_KERNEL(TYPED(reduce_standard), real);

enum { RUNS = 16, TILE = RUNS * WARP_RUN }; /* a lane loads this many runs before it scans any */

BEGIN_DECLARE_TARGET
LANE_FUNCTION void scan_lane(int64_t first, int64_t end, const real *x, real *sums,
                             const real *totals, int chunk, int lane) {
    real carry = 0;
    UNROLLED_BY(8) for (int earlier = lane; earlier < chunk; earlier += WARP_LANES) {
        carry += totals[earlier];
    }
    warp_barrier();
    carry = value_of_lane(scan_warp(carry, lane), WARP_LANES - 1);
    x += lane * RUN;
    sums += lane * RUN;
    UNROLLED_BY(1) for (; first + TILE <= end; first += TILE) {
        real runs[RUNS][RUN];
        UNROLLED for (int r = 0; r < RUNS; r++) {
            load_run(runs[r], x + first + r * WARP_RUN);
        }
        warp_barrier();
        UNROLLED for (int r = 0; r < RUNS; r++) {
            carry = scan_run(true, 0, runs[r], carry, sums + first + r * WARP_RUN, lane);
        }
    }
    UNROLLED_BY(1) for (; first < end; first += WARP_RUN) {
        const int left = (int)(end - first) - lane * RUN;
        real run[RUN];
        load_lane(false, left, run, x + first);
        carry = scan_run(false, left, run, carry, sums + first, lane);
    }
}
END_DECLARE_TARGET

SCAN_KERNEL(TYPED(scan_tuned), real) {
    const int64_t length = chunk_length(n, TILE, MOST_CHUNKS), chunks = divide_up(n, length);
    real *totals = device_workspace(device, MOST_CHUNKS * sizeof *totals);
    TYPED(reduce_standard)(ROWS, n, length, x, totals, device, teams, threads, proof);
    TEAMS_KERNEL(chunks, is_device_ptr(x, sums, totals) map(proof[:1]))
    FOR_TEAM_PIECES(chunk, chunks) {
        FOR_TEAM_LANES(lane) {
            scan_lane(chunk * length, smaller((chunk + 1) * length, n), x, sums, totals, (int)chunk,
                      lane);
        }
        RECORD_TEAM_PROOF(chunk, proof)
    }
}
#endif
