/* A `real` as an integer of its size. For typed files.
 *
 * GCC 16 keeps an array or a union that is filled piece by piece in memory. That is slow, and the
 * lanes of a `simd` loop may all get the same one. So join the pieces of an integer with shifts.
 */
#ifndef COMMON_BITS_H
#define COMMON_BITS_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/compiler.h"
#include "common/base/real.h"

union real_bits {
#if REAL_BITS == 32
    uint32_t bits;
#else
    uint64_t bits;
#endif
    real value;
};

BEGIN_DECLARE_TARGET
/* `is_first ? first : second`, for which GCC would branch. */
ALWAYS_INLINE real either(bool is_first, real first, real second) {
    const union real_bits a = {.value = first}, b = {.value = second};
    const __typeof__(a.bits) mask = -(__typeof__(a.bits))is_first;
    return (union real_bits){(a.bits & mask) | (b.bits & ~mask)}.value;
}
END_DECLARE_TARGET

#endif
