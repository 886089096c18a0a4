/* What the `reduction` clause asks for: a loop in each thread, a tree in each block, and then one
 * block over the others' results. */
#include <cub/block/block_reduce.cuh>

#include "bench/reduce/kernel.h"
#include "common/application/cuda/support.h"

/* A block's result, in its first thread. */
template <typename T, typename Load, typename Combine>
static __device__ T reduce_block(T own, int64_t first, int64_t end, int64_t step, Load load,
                                 Combine combine) {
    for (int64_t i = first + threadIdx.x; i < end; i += step) {
        own = combine(own, load(i));
    }
    return cub::BlockReduce<T, CUDA_THREADS>().Reduce(own, combine);
}

/* Block b starts at b * `spacing`, and goes on for `length` elements at most. */
static __global__ void add(int64_t n, int64_t spacing, int64_t length, int64_t step, const real *x,
                           real *sums) {
    const int64_t first = blockIdx.x * spacing;
    const real sum = reduce_block(
        real(0), first, smaller(first + length, n), step, [=](int64_t i) { return x[i]; },
        [](real a, real b) { return a + b; });
    if (threadIdx.x == 0) {
        sums[blockIdx.x] = sum;
    }
}

/* Of x where it is given, and else of the blocks' candidates. */
static __global__ void search(int64_t n, const real *x, candidate *candidates, int32_t *place) {
    const candidate best = reduce_block(
        no_candidate(), blockIdx.x * CUDA_THREADS, n, gridDim.x * CUDA_THREADS,
        [=](int64_t i) { return x ? candidate{x[i], int32_t(i)} : candidates[i]; },
        [](candidate a, candidate b) { return better(a, b); });
    if (threadIdx.x == 0 && x) {
        candidates[blockIdx.x] = best;
    } else if (threadIdx.x == 0) {
        *place = best.place;
    }
}

extern "C" REDUCE_KERNEL(TYPED(reduce_cuda), real) {
    const int blocks = smaller(divide_up(n, CUDA_THREADS), MOST_CHUNKS);
    void *partials = references_workspace(MOST_CHUNKS * sizeof(candidate));
    if (reduction == ROWS) {
        add<<<divide_up(n, columns), CUDA_THREADS>>>(n, columns, columns, CUDA_THREADS, x,
                                                     (real *)out);
    } else if (reduction == SUM) {
        add<<<blocks, CUDA_THREADS>>>(n, CUDA_THREADS, n, blocks * CUDA_THREADS, x,
                                      (real *)partials);
        add<<<1, CUDA_THREADS>>>(blocks, 0, blocks, CUDA_THREADS, (real *)partials, (real *)out);
    } else {
        search<<<blocks, CUDA_THREADS>>>(n, x, (candidate *)partials, nullptr);
        search<<<1, CUDA_THREADS>>>(blocks, nullptr, (candidate *)partials, (int32_t *)out);
    }
}
