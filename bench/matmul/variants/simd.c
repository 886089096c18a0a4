/* C (m x n) = A (m x k) B (k x n), row-major. The pointers are the host's.
 *
 *     for each i, j and l
 *         c[i][j] += a[i][l] * b[l][j];
 *
 * A block of C in registers, inside a `simd` loop. In GCC an OpenMP thread is a whole warp, and
 * only `simd` reaches its 32 lanes. Each element that a lane loads then feeds several sums. Clang
 * runs the lanes one after another on a GPU, so there this is slow. */
#include "offbench_kernel.h"

enum {
    LANES = 32,  /* a warp */
    ROWS = 8,    /* ROWS x COLUMNS sums fill about half of a lane's 255 registers in f64 */
    COLUMNS = 8, /* LANES apart, so that a warp reads and writes whole cache lines */
    WIDTH = LANES * COLUMNS,
};

/* Rows and columns past the edge repeat the last one, and are not stored. */
static inline __attribute__((always_inline)) void multiply_block(int64_t m, int64_t n, int64_t k,
                                                                 const real *a, const real *b,
                                                                 real *c, int64_t row,
                                                                 int64_t column) {
    real sum[ROWS][COLUMNS] = {{0}};
    for (int64_t l = 0; l < k; l++) {
#pragma GCC unroll 16
        for (int i = 0; i < ROWS; i++) {
#pragma GCC unroll 16
            for (int j = 0; j < COLUMNS; j++) {
                sum[i][j] += a[smaller(row + i, m - 1) * k + l] *
                             b[l * n + smaller(column + j * LANES, n - 1)];
            }
        }
    }
#pragma GCC unroll 16
    for (int i = 0; i < ROWS; i++) {
#pragma GCC unroll 16
        for (int j = 0; j < COLUMNS; j++) {
            if (row + i < m && column + j * LANES < n) {
                c[(row + i) * n + column + j * LANES] = sum[i][j];
            }
        }
    }
}

KERNEL(matmul_simd, int64_t m, int64_t n, int64_t k, const real *a, const real *b, real *c) {
#pragma omp target teams distribute parallel for collapse(2) map(to : a[ : m * k], b[ : k * n])    \
    map(from : c[ : m * n]) SUITE_CLAUSES SUITE_GEOMETRY
    for (int64_t column = 0; column < n; column += WIDTH) {
        for (int64_t row = 0; row < m; row += ROWS) {
#ifndef __clang__ /* which can't vectorise a loop that holds another, and warns */
#pragma omp simd
#endif
            for (int lane = 0; lane < LANES; lane++) {
                multiply_block(m, n, k, a, b, c, row, column + lane);
            }
            SUITE_PROOF(row == 0 && column == 0);
        }
    }
}
