/* C (m x n) = A (m x k) B (k x n), row-major. The pointers are the host's.
 *
 *     for each i, j and l
 *         c[i][j] += a[i][l] * b[l][j];
 *
 * `loop` says only that the iterations are independent, and the compiler chooses how to spread
 * them. It pays where one source must suit compilers that want different directives. */
#include "offbench_kernel.h"

KERNEL(matmul_loop, int64_t m, int64_t n, int64_t k, const real *a, const real *b, real *c) {
    /* The geometry is its choice too. Given a variable in num_teams, Clang 19 launches one team. */
#pragma omp target teams loop collapse(2) map(to : a[ : m * k], b[ : k * n])                       \
    map(from : c[ : m * n]) SUITE_CLAUSES
    for (int64_t i = 0; i < m; i++) {
        for (int64_t j = 0; j < n; j++) {
            real sum = 0;
            for (int64_t l = 0; l < k; l++) {
                sum += a[i * k + l] * b[l * n + j];
            }
            c[i * n + j] = sum;
            SUITE_PROOF(i == 0 && j == 0);
        }
    }
}
