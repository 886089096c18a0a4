/* Inline PTX, under Clang, GCC and nvcc. The host's copy of a kernel leaves it out, and only ever
 * records that it ran on the host. */
#ifndef COMMON_PTX_H
#define COMMON_PTX_H

#include <stdint.h>

#include "common/base/compiler.h"

#if defined(__NVPTX__) || defined(__CUDA_ARCH__)
#define IN_PTX_PASS 1
#else
#define IN_PTX_PASS 0
#endif

/* GCC has one pass for both, and one constraint for registers of every type. */
#if COMPILER_IS_GCC
#define PTX(...)                                                                                   \
    do {                                                                                           \
        if (IS_GPU_CODE) {                                                                         \
            __asm__ volatile(__VA_ARGS__);                                                         \
        }                                                                                          \
    } while (0)
#define PTX_ADDRESS "r"
#define PTX_F32 "r"
#define PTX_F64 "r"
#elif IN_PTX_PASS
#define PTX(...) __asm__ volatile(__VA_ARGS__)
#define PTX_ADDRESS "l"
#define PTX_F32 "f"
#define PTX_F64 "d"
#else
#define PTX(...)
#endif

BEGIN_DECLARE_TARGET
/* Orders this thread's reads and writes as every other team sees them. */
ALWAYS_INLINE void device_fence(void) {
    PTX("membar.gl;" : : : "memory");
}

ALWAYS_INLINE void warp_barrier(void) {
    PTX("bar.warp.sync -1;" : : : "memory");
}

/* Starts to bring the line at `address` into the L2 cache. */
ALWAYS_INLINE void prefetch_line(USED_ON_GPU const void *address) {
    PTX("prefetch.global.L2 [%0];" : : PTX_ADDRESS(address));
}

/* The word that lane `source` of this warp passes. All 32 lanes must call it. */
ALWAYS_INLINE uint32_t word_of_lane(uint32_t word, USED_ON_GPU int source) {
    PTX("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(source));
    return word;
}

/* The warp adds an 8x4 by 4x8 product to an 8x8 block, in IEEE f64, on a tensor core of sm_80 or
 * later. With g = lane / 4 and t = lane % 4, a lane holds left (g, t), right (t, g), and the sums
 * (g, 2t) and (g, 2t + 1). */
ALWAYS_INLINE void multiply_add_8x8(USED_ON_GPU double sum[2], USED_ON_GPU double left,
                                    USED_ON_GPU double right) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
    // clang-format off
    PTX("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+" PTX_F64(sum[0]), "+" PTX_F64(sum[1])
        : PTX_F64(left), PTX_F64(right));
    // clang-format on
#endif
}

/* The hardware's guesses at 1 / sqrt(x), for a normal x. Each has about 22 right bits. */
ALWAYS_INLINE float rough_inverse_root_f32(float x) {
    PTX("rsqrt.approx.ftz.f32 %0, %0;" : "+" PTX_F32(x));
    return x;
}
ALWAYS_INLINE double rough_inverse_root_f64(double x) {
    PTX("rsqrt.approx.ftz.f64 %0, %0;" : "+" PTX_F64(x));
    return x;
}

#if COMPILER_IS_GCC
/* Each use takes its own on-chip memory, in every kernel of the program: GCC calls their bodies
 * through one pointer. */
#define POINT_TO_TEAM_MEMORY(pointer, bytes)                                                       \
    PTX("{ .shared .align 16 .b8 memory[%1]; cvta.shared.u64 %0, memory; }" : "=r"(pointer) : "n"( \
        bytes))

ALWAYS_INLINE void increment_in_team_memory(int32_t *counter) {
    PTX("{ .reg .u64 near; cvta.to.shared.u64 near, %0; red.shared.add.u32 [near], 1; }" : : "r"(
        counter) : "memory");
}
#endif
END_DECLARE_TARGET

#endif
