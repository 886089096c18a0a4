/* A warp scans a vector in each lane, by passing sums between the lanes. */
#ifndef SCAN_WARP_SCAN_H
#define SCAN_WARP_SCAN_H

#include "bench/scan/kernel.h"
#include "common/application/tuned.h"

enum { WARP_VECTOR = WARP_LANES * VECTOR };

BEGIN_DECLARE_TARGET
/* Unless they are `whole`, only `left` elements remain from where these two point. */
ALWAYS_INLINE void load_lane(bool whole, int left, real vector[VECTOR], const real *x) {
    if (whole) {
        load_input(VECTOR, vector, x);
        return;
    }
    UNROLLED for (int e = 0; e < VECTOR; e++) {
        vector[e] = e < left ? x[e] : 0;
    }
}

/* Stores the sums from `carry` on, and returns the carry for the warp's next vectors. */
ALWAYS_INLINE real scan_vector(bool whole, int left, real vector[VECTOR], real carry, real *sums,
                               int lane) {
    UNROLLED for (int e = 1; e < VECTOR; e++) {
        vector[e] += vector[e - 1];
    }
    const real so_far = scan_warp(vector[VECTOR - 1], lane);
    const real before = carry + value_of_lane(so_far, lane - 1);
    UNROLLED for (int e = 0; e < VECTOR; e++) {
        vector[e] += before;
        if (!whole && e < left) {
            sums[e] = vector[e];
        }
    }
    if (whole) {
        store_output(VECTOR, sums, vector);
    }
    return carry + value_of_lane(so_far, WARP_LANES - 1);
}
END_DECLARE_TARGET

#endif
