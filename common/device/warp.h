/* What the 32 lanes of a warp do together, in inline PTX. All must call each. For typed files. */
#ifndef COMMON_WARP_H
#define COMMON_WARP_H

#include "common/base/real.h"
#include "common/device/lanes.h"
#include "common/device/ptx.h"

BEGIN_DECLARE_TARGET
/* The value that lane `source` of this warp passes, or 0 if `source` is negative. A mask does
 * that, since GCC would branch. */
ALWAYS_INLINE real value_of_lane(real value, int source) {
    uint32_t words[sizeof value / sizeof(uint32_t)];
    __builtin_memcpy(words, &value, sizeof value);
    UNROLLED for (unsigned w = 0; w < COUNT_OF(words); w++) {
        words[w] =
            word_of_lane(words[w], source & (WARP_LANES - 1)) & (((uint32_t)source >> 31) - 1);
    }
    __builtin_memcpy(&value, words, sizeof value);
    return value;
}

/* The sum of this lane's value and those of the lanes below it. */
ALWAYS_INLINE real scan_warp(real value, int lane) {
    UNROLLED for (int distance = 1; distance < WARP_LANES; distance *= 2) {
        value += value_of_lane(value, lane - distance);
    }
    return value;
}
END_DECLARE_TARGET

#endif
