/* C (m x n) = A (m x k) B (k x n), row-major. The pointers are the host's.
 *
 *     for each i, j and l
 *         c[i][j] += a[i][l] * b[l][j];
 *
 * The team copies a tile of A and a tile of B into its on-chip memory, and every thread takes its
 * operands from there. Each element comes from device memory once for TILE uses. */
#include "offbench_kernel.h"

enum { TILE = 16, ELEMENTS = TILE * TILE }; /* a thread for each element of the tile */

KERNEL(matmul_shared, int64_t m, int64_t n, int64_t k, const real *a, const real *b, real *c) {
    const int64_t across = divide_up(n, TILE), tiles = divide_up(m, TILE) * across;
#pragma omp target teams map(to : a[ : m * k], b[ : k * n]) map(from : c[ : m * n])                \
    SUITE_CLAUSES num_teams(SUITE_TEAMS(tiles)) thread_limit(SUITE_THREADS(ELEMENTS))
    {
        real a_tile[ELEMENTS], b_tile[ELEMENTS], c_tile[ELEMENTS]; /* Declared here, on the chip. */
#pragma omp parallel
        {
            const int me = omp_get_thread_num(), team_size = omp_get_num_threads();
            for (int64_t tile = omp_get_team_num(); tile < tiles; tile += omp_get_num_teams()) {
                const int64_t row = tile / across * TILE, column = tile % across * TILE;
                for (int64_t depth = 0; depth < k; depth += TILE) {
                    for (int e = me; e < ELEMENTS; e += team_size) {
                        const int i = e / TILE, j = e % TILE;
                        a_tile[e] = row + i < m && depth + j < k ? a[(row + i) * k + depth + j] : 0;
                        b_tile[e] =
                            depth + i < k && column + j < n ? b[(depth + i) * n + column + j] : 0;
                    }
#pragma omp barrier
                    for (int e = me; e < ELEMENTS; e += team_size) {
                        real sum = depth ? c_tile[e] : 0;
                        for (int l = 0; l < TILE; l++) {
                            sum += a_tile[e / TILE * TILE + l] * b_tile[l * TILE + e % TILE];
                        }
                        c_tile[e] = sum;
                    }
#pragma omp barrier
                }
                for (int e = me; e < ELEMENTS; e += team_size) {
                    if (row + e / TILE < m && column + e % TILE < n) {
                        c[(row + e / TILE) * n + column + e % TILE] = c_tile[e];
                    }
                }
            }
            SUITE_PROOF(me == 0 && omp_get_team_num() == 0);
        }
    }
}
