/* The two fused kernels. On one rank, all iterations are one graph, so that none waits for the
 * host. */
#include <cub/block/block_reduce.cuh>

#include <algorithm>
#include <cstring>

#include "bench/cg/cg.h"

enum { THREADS = 256, BLOCKS_FOR_EACH = 8 }; /* which fills a multiprocessor */

static __device__ void add_to(double *total, double own) {
    __shared__ cub::BlockReduce<double, THREADS>::TempStorage storage;
    const double sum = cub::BlockReduce<double, THREADS>(storage).Sum(own);
    if (threadIdx.x == 0) {
        atomicAdd(total, sum);
    }
}

static __global__
__launch_bounds__(THREADS) void direct(struct system s, int it, const double *__restrict__ k,
                                       const double *__restrict__ z, const double *__restrict__ old,
                                       double *__restrict__ p, double *__restrict__ q) {
    const double beta = it ? ratio(s.rz[it], s.rz[it - 1]) : 0;
    double sum = 0;
    for (int i = s.plane + blockIdx.x * THREADS + threadIdx.x; i < s.end;
         i += gridDim.x * THREADS) {
        const double own = z[i] + beta * old[i], made = product(i, s.row, s.plane, k, z, beta, old);
        p[i] = own, q[i] = made;
        sum += own * made;
    }
    add_to(s.pq + it, sum);
}

static __global__
__launch_bounds__(THREADS) void descend(struct system s, int it, const double *__restrict__ d,
                                        const double *__restrict__ p, const double *__restrict__ q,
                                        double *__restrict__ x, double *__restrict__ z) {
    const double alpha = ratio(s.rz[it], s.pq[it]);
    double sum = 0;
    for (int i = s.plane + blockIdx.x * THREADS + threadIdx.x; i < s.end;
         i += gridDim.x * THREADS) {
        const double own = d[i], old = z[i], made = q[i], moved = x[i] + alpha * p[i];
        const double next = corrected(old, alpha, made, own);
        x[i] = moved, z[i] = next;
        sum += next * own * next;
    }
    add_to(s.rz + it + 1, sum);
}

/* No more than can run at once, so that none is left for a last, thin wave. */
template <typename Kernel> static int blocks_for(Kernel kernel, int cells) {
    int device = 0, multiprocessors = 1, each = BLOCKS_FOR_EACH;
    cudaGetDevice(&device);
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, THREADS, 0);
    return std::min(multiprocessors * each, cells / THREADS + 1);
}

static void iterate(struct system s, cudaStream_t stream, after_kernel *after, void *context) {
    const int first = blocks_for(direct, s.end - s.plane),
              second = blocks_for(descend, s.end - s.plane);
    for (int it = 0; it < ITERATIONS; it++) {
        double *old = s.p[it % 2], *p = s.p[1 - it % 2];
        direct<<<first, THREADS, 0, stream>>>(s, it, s.conductivity, s.z, old, p, s.q);
        if (after) {
            cudaStreamSynchronize(stream);
            after(context, it, false);
        }
        descend<<<second, THREADS, 0, stream>>>(s, it, s.d, p, s.q, s.x, s.z);
        if (after) {
            cudaStreamSynchronize(stream);
            after(context, it, true);
        }
    }
}

/* The graph is made in the warm-up, and lasts while the arrays stay where they are. */
extern "C" void cg_cuda_tuned_f64(struct system s, after_kernel *after, void *context) {
    static struct system made_for;
    static cudaGraphExec_t ready;
    if (after) {
        iterate(s, nullptr, after, context);
        return;
    }
    if (!ready || s.row != made_for.row || s.plane != made_for.plane || s.end != made_for.end ||
        memcmp(&s.conductivity, &made_for.conductivity,
               sizeof s - offsetof(struct system, conductivity)) != 0) {
        cudaGraph_t graph = nullptr;
        cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeRelaxed);
        iterate(made_for = s, cudaStreamPerThread, nullptr, nullptr);
        cudaStreamEndCapture(cudaStreamPerThread, &graph);
        if (ready) {
            cudaGraphExecDestroy(ready);
        }
        cudaGraphInstantiateWithFlags(&ready, graph, 0);
        cudaGraphDestroy(graph);
    }
    cudaGraphLaunch(ready, nullptr);
    cudaStreamSynchronize(nullptr);
}
