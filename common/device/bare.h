/* Kernels with no OpenMP runtime in them, for NVIDIA GPUs: Clang's `ompx_bare`. */
#ifndef COMMON_BARE_H
#define COMMON_BARE_H

#include <ompx.h>
#include <stdbool.h>
#include <stdint.h>

#include "common/device/ptx.h"

/* Every thread of every team runs the next statement. */
#define BARE_KERNEL(count, threads, clauses)                                                       \
    PRAGMA(omp target teams ompx_bare num_teams(count) thread_limit(threads) clauses)

#define RUNS_BARE_CODE IN_PTX_PASS

BEGIN_DECLARE_TARGET
ALWAYS_INLINE int thread_number(void) {
    return ompx_thread_id_x();
}
ALWAYS_INLINE int thread_count(void) {
    return ompx_block_dim_x();
}
ALWAYS_INLINE int team_number(void) {
    return ompx_block_id_x();
}
ALWAYS_INLINE int team_count(void) {
    return ompx_grid_dim_x();
}

ALWAYS_INLINE void team_barrier(void) {
    PTX("bar.sync 0;" : : : "memory");
}

/* A barrier too. Returns whether any thread of the team passed a value other than 0. */
ALWAYS_INLINE int any_in_team(int value) {
    PTX("{ .reg .pred p; setp.ne.s32 p, %0, 0; bar.red.or.pred p, 0, p; selp.s32 %0, 1, 0, p; }" : "+r"(
        value) : : "memory");
    return value;
}

END_DECLARE_TARGET

#endif
