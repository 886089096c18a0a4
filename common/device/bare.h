/* Kernels with no OpenMP runtime in them, for NVIDIA GPUs: Clang's `ompx_bare`, and CUDA's own. */
#ifndef COMMON_BARE_H
#define COMMON_BARE_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/compiler.h"

#ifdef __CUDACC__
#define BARE_INDEX(ompx_function, cuda_variable) (int)cuda_variable.x
#else
#include <ompx.h>
#define BARE_INDEX(ompx_function, cuda_variable) ompx_function()

/* Every thread of every team runs the next statement. */
#define BARE_KERNEL(count, threads, clauses)                                                       \
    PRAGMA(omp target teams ompx_bare num_teams(count) thread_limit(threads) clauses)
#endif

/* The host's copy of a kernel must compile too. It only ever records that it ran on the host. */
#if defined(__NVPTX__) || defined(__CUDA_ARCH__)
#define PTX(...) __asm__ volatile(__VA_ARGS__)
#define RUNS_BARE_CODE 1
#else
#define PTX(...)
#define RUNS_BARE_CODE 0
#endif

BEGIN_DECLARE_TARGET
ALWAYS_INLINE int thread_number(void) {
    return BARE_INDEX(ompx_thread_id_x, threadIdx);
}
ALWAYS_INLINE int thread_count(void) {
    return BARE_INDEX(ompx_block_dim_x, blockDim);
}
ALWAYS_INLINE int team_number(void) {
    return BARE_INDEX(ompx_block_id_x, blockIdx);
}
ALWAYS_INLINE int team_count(void) {
    return BARE_INDEX(ompx_grid_dim_x, gridDim);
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

/* Orders this thread's reads and writes as every other team sees them. */
ALWAYS_INLINE void device_fence(void) {
    PTX("membar.gl;" : : : "memory");
}

/* The word that lane `source` of this warp passes. All 32 lanes must call it. */
ALWAYS_INLINE uint32_t word_of_lane(uint32_t word, USED_ON_GPU int source) {
    PTX("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(source));
    return word;
}

/* The hardware's guesses at 1 / sqrt(x), for a normal x. Each has about 22 right bits. */
ALWAYS_INLINE float rough_inverse_root_f32(float x) {
    PTX("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
ALWAYS_INLINE double rough_inverse_root_f64(double x) {
    PTX("rsqrt.approx.ftz.f64 %0, %0;" : "+d"(x));
    return x;
}
END_DECLARE_TARGET

#endif
