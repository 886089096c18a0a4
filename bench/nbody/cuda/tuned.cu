/* A thread keeps several bodies, and a block passes the others through shared memory. Blocks share
 * out the others too, so that any number of bodies fills the GPU evenly. */
#include "bench/nbody/kernel.h"

namespace {
constexpr int THREADS = 128, OWN = sizeof(real), STEPS = 32 / OWN;
constexpr int BLOCKS = 8192; /* many for each multiprocessor, so that all end together */

struct alignas(16) Body {
    real x, y, z, mass;
};

/* mass / squared^1.5 */
#if REAL_BITS == 32
__device__ float strength(float mass, float squared) {
    float root;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(squared));
    return mass * root * (root * root);
}
#else
__device__ double strength(double mass, double squared) {
    double root;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(root) : "d"(squared));
    const double square = root * root, miss = 1 - squared * square, rough = mass * root * square;
    return rough + rough * (miss * (1.5 + 1.875 * miss));
}
#endif

__global__ void __launch_bounds__(THREADS)
    pull(int64_t n, int64_t span, const Body *__restrict__ bodies, real *__restrict__ pulls) {
    __shared__ Body others[THREADS];
    const int64_t first = int64_t(blockIdx.x) * THREADS * OWN + threadIdx.x;
    Body own[OWN], sums[OWN] = {};
    for (int b = 0; b < OWN; b++) {
        own[b] = bodies[smaller(first + b * THREADS, n - 1)];
    }
    for (int64_t j = blockIdx.y * span; j < smaller((blockIdx.y + 1) * span, n); j += THREADS) {
        __syncthreads();
        others[threadIdx.x] = j + threadIdx.x < n ? bodies[j + threadIdx.x] : Body{};
        __syncthreads();
#pragma unroll STEPS
        for (int s = 0; s < THREADS; s++) {
            const Body other = others[s];
            for (int b = 0; b < OWN; b++) {
                const real x = other.x - own[b].x, y = other.y - own[b].y, z = other.z - own[b].z;
                const real size = strength(other.mass, SOFTENING + x * x + y * y + z * z);
                sums[b].x += size * x, sums[b].y += size * y, sums[b].z += size * z;
            }
        }
    }
    for (int b = 0; b < OWN; b++) {
        if (const int64_t i = first + b * THREADS; i < n) {
            atomicAdd(&pulls[i * AXES], sums[b].x);
            atomicAdd(&pulls[i * AXES + 1], sums[b].y);
            atomicAdd(&pulls[i * AXES + 2], sums[b].z);
        }
    }
}
} // namespace

extern "C" NBODY_KERNEL(TYPED(nbody_cuda_tuned), real) {
    const int64_t tiles = divide_up(n, THREADS * OWN);
    const int64_t span = chunk_length(n, THREADS, int(divide_up(BLOCKS, tiles)));
    cudaMemsetAsync(pulls, 0, n * AXES * sizeof(real));
    pull<<<dim3(tiles, divide_up(n, span)), THREADS>>>(n, span, (const Body *)bodies, pulls);
}
