/* The one header that a `plain` or `standard` kernel includes. Copy it together with the kernel.
 *
 * In your program, KERNEL(name, parameters) is `void name(parameters)`, and the SUITE_ macros add
 * nothing, so you may delete them. `real` is double, or float under -DREAL_BITS=32.
 *
 * A kernel with `is_device_ptr` takes the device's addresses. Call it on mapped arrays like this:
 *
 *     #pragma omp target data use_device_ptr(in, out)
 *     stencil_standard(nx, ny, nz, in, out);
 */
#ifndef OFFBENCH_KERNEL_H
#define OFFBENCH_KERNEL_H

#include <omp.h>
#include <stdint.h>

#ifdef OFFBENCH_SUITE
#include "common/device/measured.h"
#else

#if defined(REAL_BITS) && REAL_BITS == 32
typedef float real;
#else
typedef double real;
#endif

#define KERNEL(name, ...) void name(__VA_ARGS__)
#define ON_HOST(name, ...) void name(__VA_ARGS__)
#define BEGIN_DECLARE_TARGET _Pragma("omp declare target")
#define END_DECLARE_TARGET _Pragma("omp end declare target")
#define SUITE_CLAUSES
#define SUITE_DEVICE
#define SUITE_GEOMETRY
#define SUITE_THREAD_LIMIT
#define SUITE_TEAMS(count) ((int)(count))
#define SUITE_THREADS(count) (count)
#define SUITE_PROOF(is_first)

static inline int64_t divide_up(int64_t total, int64_t part) {
    return (total + part - 1) / part;
}

static inline int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}

#endif
#endif
