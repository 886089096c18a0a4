/* `tuned` in f32 under Clang, for a GPU whose f64 tensor cores are no faster than its f32 units. */
#include "bench/matmul/kernel.h"

#if HAS_BARE_KERNELS && REAL_BITS == 32
#define WITHOUT_TENSOR_CORES
#define NAMED(name) TYPED(name##_fma)
#include "bench/matmul/tuned/tiles.h"

MATMUL_KERNEL(TYPED(matmul_fma), real) {
    NAMED(matmul_tiles)(m, n, k, a, b, c, device, teams, threads, proof);
}
#endif
