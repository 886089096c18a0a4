/* The PTX instructions that `tuned` needs beyond a bare kernel. */
#ifndef MATMUL_TUNED_PTX_H
#define MATMUL_TUNED_PTX_H

#include "bench/matmul/tuned/tiling.h"
#include "common/device/bare.h"

#ifdef __NVPTX__
#define SHARED_ADDRESS(pointer)                                                                    \
    ((uint32_t)(uintptr_t)(__attribute__((address_space(3))) void *)(pointer))
#endif

#ifndef __CUDA_ARCH__
#define PTX_ARCHITECTURE 0
#elif __CUDA_ARCH__ > 10 * TUNED_ARCHITECTURE
#define PTX_ARCHITECTURE (10 * TUNED_ARCHITECTURE)
#else
#define PTX_ARCHITECTURE __CUDA_ARCH__
#endif

enum { OLDEST_ARCHITECTURE = 80 }; /* sm_80 brought cp.async and f64 tensor cores */
enum { RUNS_TUNED = PTX_ARCHITECTURE >= 10 * OLDEST_ARCHITECTURE };

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunused-parameter"
BEGIN_DECLARE_TARGET

/* Starts a copy of 4, 8 or 16 bytes to team memory, which passes through no register. Unless
 * `inside`, it reads nothing and writes zeroes. */
ALWAYS_INLINE void copy_async(void *to, const void *from, int bytes, bool inside) {
#if PTX_ARCHITECTURE >= 800
    const uint32_t address = SHARED_ADDRESS(to);
    if (bytes == 16) { /* only whole vectors may bypass the L1 cache */
        PTX("{ .reg .pred p; setp.eq.s32 p, %2, 0; cp.async.cg.shared.global.L2::128B [%0], [%1], "
            "16, p; }" ::"r"(address),
            "l"(from), "r"((int)inside));
    } else {
        PTX("{ .reg .pred p; setp.eq.s32 p, %2, 0; cp.async.ca.shared.global.L2::128B [%0], [%1], "
            "%3, p; }" ::"r"(address),
            "l"(from), "r"((int)inside), "n"(bytes));
    }
#endif
}

/* Closes the group of copies that this thread has started since the last one. */
ALWAYS_INLINE void copies_commit(void) {
#if PTX_ARCHITECTURE >= 800
    PTX("cp.async.commit_group;");
#endif
}

/* Waits until at most the `pending` latest of this thread's groups are still under way. */
ALWAYS_INLINE void copies_wait(int pending) {
#if PTX_ARCHITECTURE >= 800
    PTX("cp.async.wait_group %0;" ::"n"(pending) : "memory");
#endif
}

/* The warp adds a 16x8 by 8x8 product to a 16x8 block, in IEEE f64, on a tensor core. With
 * g = lane / 4 and t = lane % 4, a lane holds these (row, column):
 *     left   (g, t) (g + 8, t) (g, t + 4) (g + 8, t + 4)
 *     right  (t, g) (t + 4, g)
 *     sum    (g, 2t) (g, 2t + 1) (g + 8, 2t) (g + 8, 2t + 1) */
ALWAYS_INLINE void tensor_multiply_add(double sum[4], const double left[4], const double right[2]) {
    // clang-format off
#if PTX_ARCHITECTURE >= 900
    PTX("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
        : "d"(left[0]), "d"(left[1]), "d"(left[2]), "d"(left[3]), "d"(right[0]), "d"(right[1]));
#elif PTX_ARCHITECTURE >= 800
    UNROLLED for (int quarter = 0; quarter < 4; quarter++) { /* sm_80 has only 8x4 by 4x8 */
        multiply_add_8x8(sum + quarter % 2 * 2, left[quarter], right[quarter / 2]);
    }
#endif
    // clang-format on
}

END_DECLARE_TARGET
#pragma clang diagnostic pop

#endif
