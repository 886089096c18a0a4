/* Vector loads and stores: 16 bytes in one access, which is the most that a GPU's lane can move.
 * For typed files. */
#ifndef COMMON_VECTOR_H
#define COMMON_VECTOR_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/compiler.h"
#include "common/base/real.h"
#include "common/device/bits.h"

enum { VECTOR = 16 / sizeof(real) }; /* its elements */

struct __attribute__((aligned(16))) vector {
    real at[VECTOR];
};

/* Whether each row of a matrix starts on a vector. */
static inline bool rows_are_aligned(const real *matrix, int64_t columns) {
    return (uintptr_t)matrix % sizeof(struct vector) == 0 && columns % VECTOR == 0;
}

/* Each function here is one access. A vector's address is a multiple of 16. */
BEGIN_DECLARE_TARGET
#if COMPILER_IS_GCC
/* GCC's only such access is to a pair of integers. Unless a load is volatile, GCC splits it, and
 * moves it down to its use, where the lane then waits for one load at a time. */
typedef uint64_t whole_vector __attribute__((vector_size(16), may_alias));

union half_vector {
    uint64_t bits;
    real at[VECTOR / 2];
};

ALWAYS_INLINE real load_one(const real *from) {
    return *(const volatile real *)from;
}

ALWAYS_INLINE void load_vector(real to[VECTOR], const real *from) {
    const whole_vector whole = *(const volatile whole_vector *)from;
    UNROLLED for (int e = 0; e < VECTOR; e++) {
        to[e] = (union half_vector){whole[e / (VECTOR / 2)]}.at[e % (VECTOR / 2)];
    }
}

ALWAYS_INLINE uint64_t half_of(const real from[VECTOR / 2]) {
    uint64_t half = 0;
    UNROLLED for (int e = 0; e < VECTOR / 2; e++) {
        half |= (uint64_t)(union real_bits){.value = from[e]}.bits << (e * REAL_BITS);
    }
    return half;
}

ALWAYS_INLINE void store_vector(real *to, const real from[VECTOR]) {
    *(volatile whole_vector *)to = (whole_vector){half_of(from), half_of(from + VECTOR / 2)};
}
#else
/* Clang may move a struct piece by piece, but never a vector_size type, which others lack. */
#if COMPILER_IS_CLANG
typedef real whole_vector __attribute__((vector_size(sizeof(struct vector)), may_alias));
#define ELEMENTS_OF(whole) (whole)
#else
typedef struct vector whole_vector;
#define ELEMENTS_OF(whole) (whole).at
#endif

ALWAYS_INLINE real load_one(const real *from) {
    return *from;
}

ALWAYS_INLINE void load_vector(real to[VECTOR], const real *from) {
    const whole_vector whole = *(const whole_vector *)from;
    UNROLLED for (int e = 0; e < VECTOR; e++) {
        to[e] = ELEMENTS_OF(whole)[e];
    }
}

ALWAYS_INLINE void store_vector(real *to, const real from[VECTOR]) {
    whole_vector whole;
    UNROLLED for (int e = 0; e < VECTOR; e++) {
        ELEMENTS_OF(whole)[e] = from[e];
    }
    *(whole_vector *)to = whole;
}
#endif

/* `width` is VECTOR or, where the address may be any, 1. */
ALWAYS_INLINE void load_elements(int width, real *to, const real *from) {
    if (width == 1) {
        *to = load_one(from);
    } else {
        load_vector(to, from);
    }
}

ALWAYS_INLINE void store_elements(int width, real *to, const real *from) {
    if (width == 1) {
        *to = *from;
    } else {
        store_vector(to, from);
    }
}
END_DECLARE_TARGET

#endif
