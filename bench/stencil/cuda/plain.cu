#include "bench/stencil/kernel.h"

static __global__ void each_cell(int64_t nx, int64_t ny, int64_t nz, const real *in, real *out) {
    const int64_t i = int64_t(blockIdx.x) * CUDA_THREADS + threadIdx.x;
    if (i < nx * ny * nz) {
        update_cell(nx, ny, nz, in, out, i % nx, i / nx % ny, i / nx / ny);
    }
}

extern "C" STENCIL_KERNEL(TYPED(stencil_cuda), real) {
    each_cell<<<divide_up(nx * ny * nz, CUDA_THREADS), CUDA_THREADS>>>(nx, ny, nz, in, out);
}
