/* Moving 16 bytes in one access, which is the most that a GPU's lane can. For typed files. */
#ifndef COMMON_RUNS_H
#define COMMON_RUNS_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/compiler.h"
#include "common/base/real.h"
#include "common/device/bits.h"

enum { RUN = 16 / sizeof(real) };

struct __attribute__((aligned(16))) run {
    real at[RUN];
};

/* Whether each row of a matrix starts on a run. */
static inline bool rows_are_aligned(const real *matrix, int64_t columns) {
    return (uintptr_t)matrix % sizeof(struct run) == 0 && columns % RUN == 0;
}

/* Each function here is one access. A run's address is a multiple of 16. */
BEGIN_DECLARE_TARGET
#if COMPILER_IS_GCC
/* GCC's only such access is to a pair of integers. Unless a load is volatile, GCC splits it, and
 * moves it down to its use, where the lane then waits for one load at a time. */
typedef uint64_t whole_run __attribute__((vector_size(16), may_alias));

union half_run {
    uint64_t bits;
    real at[RUN / 2];
};

ALWAYS_INLINE real load_one(const real *from) {
    return *(const volatile real *)from;
}

ALWAYS_INLINE void load_run(real to[RUN], const real *from) {
    const whole_run whole = *(const volatile whole_run *)from;
    UNROLLED for (int e = 0; e < RUN; e++) {
        to[e] = (union half_run){whole[e / (RUN / 2)]}.at[e % (RUN / 2)];
    }
}

ALWAYS_INLINE uint64_t half_of(const real from[RUN / 2]) {
    uint64_t half = 0;
    UNROLLED for (int e = 0; e < RUN / 2; e++) {
        half |= (uint64_t)(union real_bits){.value = from[e]}.bits << (e * REAL_BITS);
    }
    return half;
}

ALWAYS_INLINE void store_run(real *to, const real from[RUN]) {
    *(volatile whole_run *)to = (whole_run){half_of(from), half_of(from + RUN / 2)};
}
#else
/* Clang may move a struct piece by piece, but never a vector. nvcc has no such vectors. */
#if COMPILER_IS_CLANG
typedef real whole_run __attribute__((vector_size(sizeof(struct run)), may_alias));
#define ELEMENTS_OF(whole) (whole)
#else
typedef struct run whole_run;
#define ELEMENTS_OF(whole) (whole).at
#endif

ALWAYS_INLINE real load_one(const real *from) {
    return *from;
}

ALWAYS_INLINE void load_run(real to[RUN], const real *from) {
    const whole_run whole = *(const whole_run *)from;
    UNROLLED for (int e = 0; e < RUN; e++) {
        to[e] = ELEMENTS_OF(whole)[e];
    }
}

ALWAYS_INLINE void store_run(real *to, const real from[RUN]) {
    whole_run whole;
    UNROLLED for (int e = 0; e < RUN; e++) {
        ELEMENTS_OF(whole)[e] = from[e];
    }
    *(whole_run *)to = whole;
}
#endif

/* `width` is RUN or, where the address may be any, 1. */
ALWAYS_INLINE void load_elements(int width, real *to, const real *from) {
    if (width == 1) {
        *to = load_one(from);
    } else {
        load_run(to, from);
    }
}

ALWAYS_INLINE void store_elements(int width, real *to, const real *from) {
    if (width == 1) {
        *to = *from;
    } else {
        store_run(to, from);
    }
}
END_DECLARE_TARGET

#endif
