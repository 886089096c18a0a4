/* C (m x n) = A (m x k) B (k x n), row-major. The pointers are the host's.
 *
 *     for each i, j and l
 *         c[i][j] += a[i][l] * b[l][j];
 *
 * A team for each element of C, whose threads share the dot product. It suits a few long sums. With
 * many short ones the reductions cost more than the arithmetic, and B is read down its columns. */
#include "offbench_kernel.h"

KERNEL(matmul_nested, int64_t m, int64_t n, int64_t k, const real *a, const real *b, real *c) {
#pragma omp target teams distribute collapse(2) map(to : a[ : m * k], b[ : k * n])                 \
    map(from : c[ : m * n]) SUITE_CLAUSES SUITE_GEOMETRY
    for (int64_t i = 0; i < m; i++) {
        for (int64_t j = 0; j < n; j++) {
            real sum = 0;
#pragma omp parallel for reduction(+ : sum)
            for (int64_t l = 0; l < k; l++) {
                sum += a[i * k + l] * b[l * n + j];
                SUITE_PROOF(i == 0 && j == 0 && l == 0);
            }
            c[i * n + j] = sum;
        }
    }
}
