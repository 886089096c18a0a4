/* A thread for each cell. A step takes far longer than its launch, so a graph would gain nothing.
 */
#include "bench/lbm/lbm.h"

enum { THREADS = 128 };

static __global__ __launch_bounds__(THREADS) void sweep(struct lattice l,
                                                        const double *__restrict__ from,
                                                        double *__restrict__ to, int first,
                                                        int end) {
    const int cell = first + blockIdx.x * THREADS + threadIdx.x;
    if (cell < end) {
        update(l, BY_POPULATION, from, to, cell);
    }
}

extern "C" void lbm_cuda_tuned_f64(struct lattice l, const double *from, double *to, int first,
                                   int end, struct job *) {
    sweep<<<(end - first + THREADS - 1) / THREADS, THREADS>>>(l, from, to, first, end);
}
