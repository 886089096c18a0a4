/* The loop over flights, in as many blocks as run at once. Each keeps the materials and its tallies
 * in shared memory, and its threads take histories from a counter, so that they end together. */
#include "bench/particles/particles.h"

enum { THREADS = 256 };

static __global__ __launch_bounds__(THREADS) void transport(const struct material *materials,
                                                            uint64_t seed, int64_t first,
                                                            int64_t end, uint64_t *tallies) {
    __shared__ struct material near[MATERIALS];
    __shared__ unsigned counts[TALLIES], taken;
    if (threadIdx.x < MATERIALS) {
        near[threadIdx.x] = materials[threadIdx.x];
    }
    if (threadIdx.x < TALLIES) {
        counts[threadIdx.x] = 0;
        taken = THREADS;
    }
    __syncthreads();
    int64_t history = first + (int64_t)threadIdx.x * gridDim.x + blockIdx.x;
    struct particle p = born(seed, history);
    while (history < end) {
        const int tally = fly(near, &p, true);
        if (tally != ALIVE) {
            atomicAdd(&counts[tally], 1);
            history = first + (int64_t)atomicAdd(&taken, 1) * gridDim.x + blockIdx.x;
            p = born(seed, history);
        }
    }
    __syncthreads();
    if (threadIdx.x < TALLIES) {
        uint64_t *own = &tallies[blockIdx.x % COPIES * TALLIES + threadIdx.x];
        atomicAdd((unsigned long long *)own, (unsigned long long)counts[threadIdx.x]);
    }
}

extern "C" void particles_cuda_tuned_f64(const struct material *materials, uint64_t seed,
                                         int64_t first, int64_t end, uint64_t *tallies,
                                         struct job *) {
    static_assert((int)TALLIES <= (int)THREADS, "a thread clears and adds one tally");
    int device = 0, multiprocessors = 1, each = 1;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, transport, THREADS, 0);
    transport<<<multiprocessors * each, THREADS>>>(materials, seed, first, end, tallies);
    cudaStreamSynchronize(nullptr);
}
