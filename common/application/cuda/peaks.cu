/* The most that this GPU moves and computes, by its own clock: each the best of a few runs. */
#include <algorithm>

#include "common/application/cuda/support.h"

enum {
    RUNS = 5,
    THREADS = 256,
    LOADS = 4,             /* of 16 bytes, that a thread has on their way */
    CHAINS = 8,            /* independent sums, which hide the latency of each */
    ROUNDS = 2048,         /* a millisecond or so in all */
    COMPUTING_TEAMS = 8192 /* many waves of them */
};
static const size_t ARRAY_BYTES = size_t(1) << 30; /* many times any cache */

template <typename Work> static double best_rate(double amount, Work work) {
    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    double best = 0;
    for (int run = 0; run < RUNS; run++) {
        float milliseconds = 0;
        cudaEventRecord(start);
        work();
        cudaEventRecord(end);
        if (!references_finish() &&
            cudaEventElapsedTime(&milliseconds, start, end) == cudaSuccess) {
            best = std::max(best, 1e3 * amount / milliseconds);
        }
    }
    cudaEventDestroy(start);
    cudaEventDestroy(end);
    return best;
}

/* These two store only what they never find, so that their work can't be left out. */
static __global__ void read_all(uint4 *array) {
    const uint4 *mine = array + size_t(blockIdx.x) * THREADS * LOADS + threadIdx.x;
    unsigned seen = 0;
#pragma unroll
    for (int load = 0; load < LOADS; load++) {
        const uint4 words = mine[load * THREADS];
        seen |= words.x | words.y | words.z | words.w;
    }
    if (seen == 0) {
        array->x = 1;
    }
}

template <typename Real> static __global__ void multiply_add(Real factor, Real *never) {
    Real sums[CHAINS], total = 0;
    for (int chain = 0; chain < CHAINS; chain++) {
        sums[chain] = Real(threadIdx.x + chain);
    }
#pragma unroll 32
    for (int round = 0; round < ROUNDS; round++) {
        for (Real &sum : sums) {
            sum = sum * factor + Real(0.5);
        }
    }
    for (const Real sum : sums) {
        total += sum;
    }
    if (total < 0) {
        *never = total;
    }
}

template <typename Real> static double peak_flops() {
    return best_rate(2.0 * COMPUTING_TEAMS * THREADS * CHAINS * ROUNDS, [] {
        multiply_add<Real><<<COMPUTING_TEAMS, THREADS>>>(Real(0.999), nullptr);
    });
}

/* Reading alone is the faster on some GPUs, and copying on others. */
static double peak_bandwidth() {
    char *array = nullptr;
    if (cudaMalloc(&array, ARRAY_BYTES) != cudaSuccess) {
        cudaGetLastError();
        return 0;
    }
    cudaMemset(array, 0x5a, ARRAY_BYTES);
    const size_t half = ARRAY_BYTES / 2, teams = ARRAY_BYTES / (THREADS * LOADS * sizeof(uint4));
    const double best =
        std::max(best_rate(ARRAY_BYTES, [=] { read_all<<<teams, THREADS>>>((uint4 *)array); }),
                 best_rate(ARRAY_BYTES, [=] {
                     cudaMemcpyAsync(array + half, array, half, cudaMemcpyDeviceToDevice);
                 }));
    cudaFree(array);
    return best;
}

struct peaks references_peaks(void) {
    return {peak_bandwidth(), peak_flops<float>(), peak_flops<double>()};
}
