/* What every variant of the ladder looks like. */
#ifndef MATMUL_KERNEL_H
#define MATMUL_KERNEL_H

#include <omp.h>
#include <stdint.h>

#include "common/base/integers.h"
#include "common/device/proof.h"

/* C (m x n) = A (m x k) B (k x n), row-major, for any sizes from 1 up.
 *
 * The pointers are the host's. A kernel maps what it needs, which costs nothing where the caller
 * has mapped it already. `teams` and `threads` go to num_teams and thread_limit; 0 leaves them to
 * the runtime, as LLVM and GCC both read it. Standard OpenMP has no such value, so leave the clause
 * out when you lift a kernel. */
#define MATMUL_KERNEL(name, type)                                                                  \
    void name(int64_t m, int64_t n, int64_t k, const type *a, const type *b, type *c, int device,  \
              int teams, int threads, struct proof *proof)

enum { HAS_TUNED = HAS_BARE_KERNELS || HAS_SIMD_TENSOR_CORES };
enum { TUNED_WORKSPACE_BYTES = 64 << 20 }; /* the most that its partial sums may take */

#ifdef REAL_BITS
#include "common/base/real.h"
#endif

#endif
