/* The fastest that Clang allows. A bare kernel has no runtime in it, asynchronous copies keep
 * several slabs of A and B on their way, and the products go through the f64 tensor cores. The
 * parts are in tuned/. */
#include "bench/matmul/kernel.h"

#if HAS_BARE_KERNELS
#define NAMED(name) TYPED(name)
#include "bench/matmul/tuned/tiles.h"

MATMUL_KERNEL(TYPED(matmul_blocked), real);
MATMUL_KERNEL(TYPED(matmul_thin), real);
MATMUL_KERNEL(TYPED(matmul_fma), real);

/* Its pointers are the device's. */
static MATMUL_KERNEL(TYPED(multiply), real) {
    const int architecture = device_numbered(device)->gpu.architecture;
    if (is_thin((struct shape){m, n, k}, sizeof(real), architecture)) {
        TYPED(matmul_thin)(m, n, k, a, b, c, device, teams, threads, proof);
#if REAL_BITS == 32
    } else if (smaller(architecture, TUNED_ARCHITECTURE) !=
               90) { /* Only there does widening pay. */
        TYPED(matmul_fma)(m, n, k, a, b, c, device, teams, threads, proof);
#endif
    } else {
        TYPED(matmul_tiles)(m, n, k, a, b, c, device, teams, threads, proof);
    }
}

MATMUL_KERNEL(TYPED(matmul_tuned), real) {
    if (smaller(device_numbered(device)->gpu.architecture, TUNED_ARCHITECTURE) <
        OLDEST_ARCHITECTURE) {
        TYPED(matmul_blocked)(m, n, k, a, b, c, device, teams, threads, proof);
        return;
    }
    /* A small product cannot afford a data region that has nothing to do. */
    real *const there[] = {omp_get_mapped_ptr(a, device), omp_get_mapped_ptr(b, device),
                           omp_get_mapped_ptr(c, device)};
    if (there[0] && there[1] && there[2]) {
        TYPED(multiply)(m, n, k, there[0], there[1], there[2], device, teams, threads, proof);
        return;
    }
#pragma omp target data device(device) map(to : a[ : m * k], b[ : k * n]) map(from : c[ : m * n])  \
    use_device_ptr(a, b, c)
    TYPED(multiply)(m, n, k, a, b, c, device, teams, threads, proof);
}
#endif
