/* A thread for each row. Neighbouring threads read a row apart, and a long row holds up its warp.
 */
#include "bench/spmv/kernel.h"

SPMV_KERNEL(TYPED(spmv_plain), real) {
    const int64_t rows = a->rows;
    UNPACK_CSR(a)
#pragma omp target teams distribute parallel for device(device) num_teams(teams)                   \
    thread_limit(threads) is_device_ptr(starts, indices, values, x, y) map(proof[ : 1])
    for (int64_t i = 0; i < rows; i++) {
        y[i] = multiply_row(starts, indices, values, x, i);
        if (i == 0) {
            RECORD_PROOF(proof);
        }
    }
}
