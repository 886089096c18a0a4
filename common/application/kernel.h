/* What the signatures of the application kernels share, in OpenMP and in CUDA. */
#ifndef COMMON_APPLICATION_KERNEL_H
#define COMMON_APPLICATION_KERNEL_H

#include <stdbool.h>

#include "common/base/integers.h"
#include "common/device/proof.h"
#ifdef REAL_BITS
#include "common/base/real.h"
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
enum { MOST_CHUNKS = 4096 };

enum { CUDA_THREADS = 256 }; /* in a block of a `cuda` variant */

/* The length of each chunk where `count` elements make `most` of them: a multiple of `unit`. */
static inline int64_t chunk_length(int64_t count, int64_t unit, int most) {
    return divide_up(count, unit * most) * unit;
}

#endif
