/* `tuned` under GCC, which has no bare kernels and no team memory. Its `simd` lanes are a warp's,
 * so they can still feed the tensor cores, straight from device memory: see tuned/direct.h. A team
 * is one warp, since `parallel` would cost a tenth of the time. */
#include "bench/matmul/kernel.h"

#if HAS_SIMD_TENSOR_CORES
#include "bench/matmul/tuned/direct.h"
#include "bench/matmul/tuned/schedule.h"
#include "common/device/resources.h"
#include "common/device/team.h"

MATMUL_KERNEL(TYPED(matmul_simd), real);

enum {
    DOWN = 4, /* a warp's blocks, whose sums take half of its registers */
    ACROSS = 8,
    VECTORS = 1,
    WIDTH = ACROSS * BLOCK,
};

BEGIN_DECLARE_TARGET
/* With all of DOWN, GCC 16's kernel for unaligned rows of f32 spills past the end of its stack. */
ALWAYS_INLINE int patch_height(bool aligned) {
    return (!aligned && REAL_BITS == 32 && __GNUC__ > 14 ? DOWN - 1 : DOWN) * BLOCK;
}

/* Called, this would need more than the 1 KiB of stack that a lane has. */
ALWAYS_INLINE void multiply_lane(bool aligned, int64_t m, int64_t n, int64_t k, const real *a,
                                 const real *b, real *c, int64_t row, int64_t column, int lane) {
    const struct patch p = {patch_height(aligned) / BLOCK, ACROSS, VECTORS, aligned};
    const struct view v = view_at(m, n, k, a, b, row, column, patch_height(aligned), WIDTH);
    double sums[DOWN * ACROSS][2] = {{0}};
    multiply_slabs(p, v, 0, 1, lane, sums);
    store_patch(p, v, c + row * n + column, lane, sums);
}
END_DECLARE_TARGET

#define LAUNCHER(name, aligned)                                                                    \
    static MATMUL_KERNEL(name, real) {                                                             \
        const unsigned across = (unsigned)divide_up(n, WIDTH);                                     \
        const int64_t patches = divide_up(m, patch_height(aligned)) * across;                      \
        TEAMS_KERNEL(patches, is_device_ptr(a, b, c) map(proof[:1]))                               \
        FOR_TEAM_PIECES(piece, patches) {                                                          \
            const unsigned patch = (unsigned)piece;                                                \
            const int64_t row = (int64_t)(patch / across) * patch_height(aligned);                 \
            const int64_t column = (int64_t)(patch % across) * WIDTH;                              \
            FOR_TEAM_LANES(lane) {                                                                 \
                multiply_lane(aligned, m, n, k, a, b, c, row, column, lane);                       \
            }                                                                                      \
            RECORD_TEAM_PROOF(piece, proof)                                                        \
        }                                                                                          \
    }

LAUNCHER(TYPED(multiply_aligned), true)
LAUNCHER(TYPED(multiply_unaligned), false)

MATMUL_KERNEL(TYPED(matmul_tuned), real) {
    if (REAL_BITS == 32 && !has_fast_f64(device_numbered(device)->gpu.architecture)) {
        TYPED(matmul_simd)(m, n, k, a, b, c, device, teams, threads, proof);
        return;
    }
#pragma omp target data device(device) map(to : a[ : m * k], b[ : k * n]) map(from : c[ : m * n])  \
    use_device_ptr(a, b, c)
    {
        const bool aligned = rows_are_aligned(a, k) && rows_are_aligned(b, n);
        (aligned ? TYPED(multiply_aligned) : TYPED(multiply_unaligned))(m, n, k, a, b, c, device,
                                                                        teams, threads, proof);
    }
}
#endif
