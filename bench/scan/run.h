/* A warp scans a run in each lane, by passing sums between the lanes. */
#ifndef SCAN_RUN_H
#define SCAN_RUN_H

#include "bench/scan/kernel.h"
#include "common/device/warp.h"

enum { WARP_RUN = WARP_LANES * RUN };

BEGIN_DECLARE_TARGET
/* Unless they are `whole`, only `left` elements remain from where these two point. */
ALWAYS_INLINE void load_lane(bool whole, int left, real run[RUN], const real *x) {
    if (whole) {
        load_run(run, x);
        return;
    }
    UNROLLED for (int e = 0; e < RUN; e++) {
        run[e] = e < left ? x[e] : 0;
    }
}

/* Stores the sums from `carry` on, and returns the carry for the warp's next runs. */
ALWAYS_INLINE real scan_run(bool whole, int left, real run[RUN], real carry, real *sums, int lane) {
    UNROLLED for (int e = 1; e < RUN; e++) {
        run[e] += run[e - 1];
    }
    const real so_far = scan_warp(run[RUN - 1], lane);
    const real before = carry + value_of_lane(so_far, lane - 1);
    UNROLLED for (int e = 0; e < RUN; e++) {
        run[e] += before;
        if (!whole && e < left) {
            sums[e] = run[e];
        }
    }
    if (whole) {
        store_run(sums, run);
    }
    return carry + value_of_lane(so_far, WARP_LANES - 1);
}
END_DECLARE_TARGET

#endif
