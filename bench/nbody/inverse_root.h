/* 1 / sqrt(x) for a normal x, to within an ulp or two. A correctly rounded root and quotient take
 * longer than all the rest of a pair. */
#ifndef NBODY_INVERSE_ROOT_H
#define NBODY_INVERSE_ROOT_H

#include "common/application/kernel.h"
#include "common/device/bits.h"
#if PTX_IN_LANES
#include "common/device/ptx.h"
#endif

BEGIN_DECLARE_TARGET
#if PTX_IN_LANES
/* The hardware's guess is enough for f32. One third-order step triples its bits for f64. */
ALWAYS_INLINE real inverse_root(real x) {
    const real guess = TYPED(rough_inverse_root)(x), miss = 1 - x * guess * guess;
    return REAL_BITS == 32 ? guess : guess + guess * miss * ((real)0.5 + (real)0.375 * miss);
}
#else
#if REAL_BITS == 32
#define ROOT_OFFSET UINT32_C(0x5f375a86)
#else
#define ROOT_OFFSET UINT64_C(0x5fe6eb50c7b537a9)
#endif

/* Halving the exponent gives a guess with five right bits, and each of Newton's steps doubles them.
 */
ALWAYS_INLINE real inverse_root(real x) {
    union real_bits guess = {.value = x};
    guess.bits = ROOT_OFFSET - guess.bits / 2;
    real root = guess.value;
    UNROLLED for (int step = 0; step < (REAL_BITS == 32 ? 3 : 4); step++) {
        root *= (real)1.5 - (real)0.5 * x * root * root;
    }
    return root;
}
#endif
END_DECLARE_TARGET

#endif
