#include "bench/spmv/kernel.h"

static __global__ void each_row(csr a, const real *x, real *y) {
    const int64_t row = int64_t(blockIdx.x) * CUDA_THREADS + threadIdx.x;
    if (row < a.rows) {
        y[row] = multiply_row(a.starts, a.indices, (const real *)a.values, x, row);
    }
}

extern "C" SPMV_KERNEL(TYPED(spmv_cuda), real) {
    each_row<<<divide_up(a->rows, CUDA_THREADS), CUDA_THREADS>>>(*a, x, y);
}
