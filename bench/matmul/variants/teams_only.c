/* C (m x n) = A (m x k) B (k x n), row-major. The pointers are the host's.
 *
 *     for each i, j and l
 *         c[i][j] += a[i][l] * b[l][j];
 *
 * The second mistake. `teams distribute` shares the rows among the teams, but with no `parallel`
 * only the first thread of each team works. */
#include "offbench_kernel.h"

KERNEL(matmul_teams_only, int64_t m, int64_t n, int64_t k, const real *a, const real *b, real *c) {
#pragma omp target teams distribute map(to : a[ : m * k], b[ : k * n]) map(from : c[ : m * n])     \
    SUITE_CLAUSES SUITE_GEOMETRY
    for (int64_t i = 0; i < m; i++) {
        SUITE_PROOF(i == 0);
        for (int64_t j = 0; j < n; j++) {
            real sum = 0;
            for (int64_t l = 0; l < k; l++) {
                sum += a[i * k + l] * b[l * n + j];
            }
            c[i * n + j] = sum;
        }
    }
}
