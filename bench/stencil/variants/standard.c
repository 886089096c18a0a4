/* A step of diffusion on a grid in which x runs fastest. Cells on a face keep their values.
 *
 *     for each z, y and x
 *         out[z][y][x] = in[z][y][x] / 4 + (the sum of its six neighbours) / 8;
 *
 * A thread takes one x of a few rows and planes, and loads all of that block before it stores. So
 * many loads are on their way at once, and most neighbours come from registers. */
#include "offbench_kernel.h"

enum { ROWS = 4, PLANES = 4, THREADS = 256 };

static inline real around(const real *cell, int64_t nx, int64_t plane) {
    return cell[-1] + cell[1] + cell[-nx] + cell[nx] + cell[-plane] + cell[plane];
}

KERNEL(stencil_standard, int64_t nx, int64_t ny, int64_t nz, const real *in, real *out) {
    const int64_t bands = divide_up(ny, ROWS), blocks = nx * bands * divide_up(nz, PLANES);
#pragma omp target teams distribute parallel for is_device_ptr(in, out) SUITE_CLAUSES num_teams(   \
        SUITE_TEAMS(divide_up(blocks, THREADS))) thread_limit(SUITE_THREADS(THREADS))
    for (int64_t block = 0; block < blocks; block++) {
        const int64_t x = block % nx, top = block / nx % bands * ROWS,
                      front = block / nx / bands * PLANES;
        const int64_t plane = nx * ny, corner = front * plane + top * nx + x;
        const int is_inner = x > 0 && x < nx - 1;
        if (top > 0 && top + ROWS < ny && front > 0 && front + PLANES < nz) {
            real next[PLANES][ROWS];
#pragma GCC unroll 32
            for (int e = 0; e < PLANES * ROWS; e++) { /* The compiler merges the repeated loads. */
                const real *cell = in + corner + e / ROWS * plane + e % ROWS * nx;
                const real own = *cell, moved = own / 4 + around(cell, nx, plane) / 8;
                next[e / ROWS][e % ROWS] = is_inner ? moved : own;
            }
#pragma GCC unroll 32
            for (int e = 0; e < PLANES * ROWS; e++) {
                out[corner + e / ROWS * plane + e % ROWS * nx] = next[e / ROWS][e % ROWS];
            }
        } else { /* It touches a face. */
#pragma GCC unroll 1
            for (int e = 0; e < PLANES * ROWS; e++) {
                const int64_t y = top + e % ROWS, z = front + e / ROWS, i = z * plane + y * nx + x;
                const int moves = is_inner && y > 0 && y < ny - 1 && z > 0 && z < nz - 1;
                if (y < ny && z < nz) {
                    out[i] = moves ? in[i] / 4 + around(in + i, nx, plane) / 8 : in[i];
                }
            }
        }
        SUITE_PROOF(block == 0);
    }
}
