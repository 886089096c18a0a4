/* Inline PTX, under Clang and GCC. The host's copy of a kernel leaves it out, and only ever
 * records that it ran on the host.
 *
 * In code for GCC, no operand is both read and written.  GCC 12 can leave a "+r" one unset. */
#ifndef COMMON_PTX_H
#define COMMON_PTX_H

#include <stdint.h>

#include "common/base/compiler.h"

#ifdef __NVPTX__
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

/* Ends the kernel if `count` is 0. The assembler holds loads back to save registers, but moves none
 * past such a test. */
ALWAYS_INLINE void keep_loads_above(USED_ON_GPU int count) {
    PTX("{ .reg .pred p; setp.eq.s32 p, %0, 0; @p trap; }" : : "r"(count) : "memory");
}

/* Starts to bring the line at `address` into the L2 cache. */
ALWAYS_INLINE void prefetch_line(USED_ON_GPU const void *address) {
    PTX("prefetch.global.L2 [%0];" : : PTX_ADDRESS(address));
}

/* The word that lane `source` of this warp passes. All 32 lanes must call it. */
ALWAYS_INLINE uint32_t word_of_lane(uint32_t word, USED_ON_GPU int source) {
    PTX("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(word) : "r"(word), "r"(source));
    return word;
}

/* A bit for each lane of this warp, set where that lane passes true. All must call it. */
ALWAYS_INLINE uint32_t lanes_where(uint32_t is_true) {
    PTX("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }" : "=r"(
        is_true) : "r"(is_true));
    return is_true;
}

/* The warp adds an 8x4 by 4x8 product to an 8x8 block, in IEEE f64, on a tensor core of sm_80 or
 * later. With g = lane / 4 and t = lane % 4, a lane holds left (g, t), right (t, g), and the sums
 * (g, 2t) and (g, 2t + 1). */
ALWAYS_INLINE void multiply_add_8x8(USED_ON_GPU double sum[2], USED_ON_GPU double left,
                                    USED_ON_GPU double right) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
    // clang-format off
    PTX("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%4, %5};"
        : "=" PTX_F64(sum[0]), "=" PTX_F64(sum[1])
        : PTX_F64(left), PTX_F64(right), PTX_F64(sum[0]), PTX_F64(sum[1]));
    // clang-format on
#endif
}

/* Two of those with one `right`. From sm_90 on that is one instruction, and takes no longer. */
ALWAYS_INLINE void multiply_add_16x8(double upper[2], double lower[2], double upper_left,
                                     double lower_left, double right) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
    // clang-format off
    PTX("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
        "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+d"(upper[0]), "+d"(upper[1]), "+d"(lower[0]), "+d"(lower[1])
        : "d"(upper_left), "d"(lower_left), "d"(right));
    // clang-format on
#else
    multiply_add_8x8(upper, upper_left, right);
    multiply_add_8x8(lower, lower_left, right);
#endif
}

/* The hardware's guesses at 1 / sqrt(x), for a normal x. Each has about 22 right bits. */
ALWAYS_INLINE float rough_inverse_root_f32(float x) {
    PTX("rsqrt.approx.ftz.f32 %0, %1;" : "=" PTX_F32(x) : PTX_F32(x));
    return x;
}
ALWAYS_INLINE double rough_inverse_root_f64(double x) {
    PTX("rsqrt.approx.ftz.f64 %0, %1;" : "=" PTX_F64(x) : PTX_F64(x));
    return x;
}

#if COMPILER_IS_GCC
/* Each use takes its own on-chip memory, in every kernel of the program: GCC calls their bodies
 * through one pointer. */
#define POINT_TO_TEAM_MEMORY(pointer, bytes)                                                       \
    PTX("{ .shared .align 16 .b8 memory[%1]; cvta.shared.u64 %0, memory; }" : "=r"(pointer) : "n"( \
        bytes))
#endif
END_DECLARE_TARGET

#endif
