/* What the 32 lanes of a warp do together, in inline PTX. All must call each. For typed files. */
#ifndef COMMON_WARP_H
#define COMMON_WARP_H

#include "common/base/real.h"
#include "common/device/bits.h"
#include "common/device/lanes.h"
#include "common/device/ptx.h"

BEGIN_DECLARE_TARGET
/* The value that lane `source` of this warp passes, or 0 if `source` is negative. A mask does
 * that, since GCC would branch. */
ALWAYS_INLINE real value_of_lane(real value, int source) {
    const uint32_t mask = ((uint32_t)source >> 31) - 1;
    union real_bits own, passed = {0};
    own.value = value;
    UNROLLED for (int shift = 0; shift < REAL_BITS; shift += 32) {
        const uint32_t word =
            word_of_lane((uint32_t)(own.bits >> shift), source & (WARP_LANES - 1));
        passed.bits |= (uint64_t)(word & mask) << shift;
    }
    return passed.value;
}

/* The sum of this lane's value and those of the lanes below it. */
ALWAYS_INLINE real scan_warp(real value, int lane) {
    UNROLLED for (int distance = 1; distance < WARP_LANES; distance *= 2) {
        value += value_of_lane(value, lane - distance);
    }
    return value;
}

/* The sum over this lane's group of `width` neighbours, which is a power of two. */
ALWAYS_INLINE real sum_lanes(real value, int lane, int width) {
    UNROLLED for (int distance = 1; distance < WARP_LANES; distance *= 2) {
        if (distance < width) {
            value += value_of_lane(value, (lane ^ distance) & (WARP_LANES - 1));
        }
    }
    return value;
}
END_DECLARE_TARGET

#endif
