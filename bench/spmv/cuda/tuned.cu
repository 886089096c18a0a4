/* A few lanes share each row, as many as the mean length is worth. That suits rows of like length,
 * and cuSPARSE is the faster on others. */
#include "bench/spmv/kernel.h"

namespace {
constexpr int THREADS = 256;

/* The entries that a lane loads at once. */
template <int LANES> constexpr int loads = sizeof(real) == 4 || LANES >= 16 ? 8 : 4;

template <int LANES>
__global__ void __launch_bounds__(THREADS)
    multiply(int64_t rows, const int32_t *__restrict__ starts, const int32_t *__restrict__ indices,
             const real *__restrict__ values, const real *__restrict__ x, real *__restrict__ y) {
    constexpr int LOADS = loads<LANES>;
    const int64_t row = (int64_t(blockIdx.x) * THREADS + threadIdx.x) / LANES;
    const unsigned end = starts[smaller(row + 1, rows)];
    real sum = 0;
    for (unsigned e = starts[smaller(row, rows)] + threadIdx.x % LANES; e < end;
         e += LOADS * LANES) {
        int32_t columns[LOADS];
        real factors[LOADS];
        for (int load = 0; load < LOADS; load++) {
            const bool inside = e + load * LANES < end;
            columns[load] = inside ? indices[e + load * LANES] : -1;
            factors[load] = inside ? values[e + load * LANES] : 0;
        }
        for (int load = 0; load < LOADS; load++) {
            sum += factors[load] * (columns[load] >= 0 ? x[columns[load]] : 0);
        }
    }
    for (int distance = LANES / 2; distance > 0; distance /= 2) {
        sum += __shfl_down_sync(~0U, sum, distance);
    }
    if (threadIdx.x % LANES == 0 && row < rows) {
        y[row] = sum;
    }
}

template <int LANES> void launch(const csr &a, const real *x, real *y) {
    if constexpr (LANES < 32) {
        if (a.entries > a.rows * LANES * loads<LANES>) {
            return launch<2 * LANES>(a, x, y);
        }
    }
    multiply<LANES><<<divide_up(a.rows * LANES, THREADS), THREADS>>>(a.rows, a.starts, a.indices,
                                                                     (const real *)a.values, x, y);
}
} // namespace

extern "C" SPMV_KERNEL(TYPED(spmv_cuda_tuned), real) {
    launch<1>(*a, x, y);
}
