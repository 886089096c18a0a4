/* The rows, shared among the CPU's threads as they finish. */
#include "bench/spmv/kernel.h"

SPMV_KERNEL(TYPED(spmv_host), real) {
    const int64_t rows = a->rows;
    HOST_PARALLEL_FOR(schedule(dynamic, 1024))
    for (int64_t i = 0; i < rows; i++) {
        y[i] = multiply_row(a->starts, a->indices, a->values, x, i);
        if (i == 0) {
            RECORD_PROOF(proof);
        }
    }
}
