/* `target update` of every eighth element. The twin packs those on the host, sends them in one
 * piece, and unpacks them in its kernel. */
#include <string.h>

#include "offbench_kernel.h"

enum { MOST = 4096, STRIDE = 8 };

ON_HOST(strided_update_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < smaller(n, MOST); i++) {
        y[i] = i % STRIDE ? 0 : x[i];
    }
}

KERNEL(strided_update, int64_t n, const real *x, real *y) {
    n = smaller(n, MOST);
    real field[MOST] = {0};
#pragma omp target data map(to : field) SUITE_DEVICE
    {
        memcpy(field, x, (size_t)n * sizeof *x);
#pragma omp target update to(field[0 : MOST / STRIDE : STRIDE]) SUITE_DEVICE
#pragma omp target teams distribute parallel for map(from : y[ : n]) SUITE_CLAUSES
        for (int64_t i = 0; i < n; i++) {
            y[i] = field[i];
            SUITE_PROOF(i == 0);
        }
    }
}

KERNEL(strided_update_twin, int64_t n, const real *x, real *y) {
    n = smaller(n, MOST);
    real field[MOST] = {0}, packed[MOST / STRIDE] = {0};
    for (int64_t i = 0; i < n; i += STRIDE) {
        packed[i / STRIDE] = x[i];
    }
#pragma omp target teams distribute parallel for map(to : field, packed) map(from : y[ : n])       \
    SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = i % STRIDE ? field[i] : packed[i / STRIDE];
        SUITE_PROOF(i == 0);
    }
}
