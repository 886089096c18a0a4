/* What the application kernels share, in OpenMP and in CUDA. */
#ifndef COMMON_APPLICATION_KERNEL_H
#define COMMON_APPLICATION_KERNEL_H

#include <stdbool.h>

#include "common/device/team.h"
#ifndef __CUDACC__
#include "common/device/resources.h"
#endif

/* The last parameters of each. Its arrays are the device's, and start on 16-byte boundaries.
 * `teams` and `threads` go to num_teams and thread_limit; 0 leaves them to the kernel or, as LLVM
 * and GCC both read it, to the runtime. Bare kernels and CUDA's have a geometry of their own. */
#define WHERE_TO_RUN int device, int teams, int threads, struct proof *proof

/* For a `host` variant. */
#define HOST_PARALLEL_FOR(clauses)                                                                 \
    (void)device, (void)teams;                                                                     \
    PRAGMA(omp parallel for num_threads(chosen_or(threads, omp_get_max_threads())) clauses)

/* Enough for several waves of teams, and few enough that one team soon adds up their results. */
enum { MOST_CHUNKS = COMPILER_IS_GCC ? 1024 : 4096 };

/* The length of each chunk of `count` elements: a multiple of `unit`. */
static inline int64_t chunk_length(int64_t count, int64_t unit) {
    return divide_up(count, unit * MOST_CHUNKS) * unit;
}

#ifdef REAL_BITS
#include "common/base/real.h"

/* Neighbouring elements that a lane moves at once. GCC would split 16 bytes, and leave gaps. */
enum { RUN = COMPILER_IS_GCC ? 1 : 16 / sizeof(real) };

struct __attribute__((aligned(RUN * sizeof(real)))) run {
    real at[RUN];
};

/* Clang may move a struct piece by piece, but never a vector. nvcc has no such vectors. */
#if COMPILER_IS_CLANG
typedef real whole_run __attribute__((vector_size(sizeof(struct run)), may_alias));
#define ELEMENTS_OF(whole) (whole)
#else
typedef struct run whole_run;
#define ELEMENTS_OF(whole) (whole).at
#endif

BEGIN_DECLARE_TARGET
/* Each of these is one access, to an address that is a multiple of the run's size. */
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
END_DECLARE_TARGET

/* What a lane loads before it needs any of it. GCC's warps are few, so each must ask for more. */
enum { LANE_ITEMS = (COMPILER_IS_GCC ? 128 : 64) / sizeof(real) };
#endif

#endif
