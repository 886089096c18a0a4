#include "bench/nbody/kernel.h"

static __global__ void each_body(int64_t n, const real *bodies, real *pulls) {
    const int64_t i = int64_t(blockIdx.x) * CUDA_THREADS + threadIdx.x;
    if (i < n) {
        pull_body(n, bodies, pulls, i);
    }
}

extern "C" NBODY_KERNEL(TYPED(nbody_cuda), real) {
    each_body<<<divide_up(n, CUDA_THREADS), CUDA_THREADS>>>(n, bodies, pulls);
}
