/* A step of diffusion on a grid in which x runs fastest. Cells on a face keep their values.
 *
 *     for each z, y and x
 *         out[z][y][x] = in[z][y][x] / 4 + (the sum of its six neighbours) / 8;
 *
 * Under GCC a team is one warp, whose lanes are those of a `simd` loop. A lane marches along z, and
 * keeps the cells below and above in registers. It loads two planes before it stores either. */
#include "offbench_kernel.h"

enum { LANES = 32, DEPTH = 32, MOST_TEAMS = 1024 }; /* libgomp keeps the stacks of that many */

KERNEL(stencil_standard, int64_t nx, int64_t ny, int64_t nz, const real *in, real *out) {
    const int64_t plane = nx * ny, strips = divide_up(plane, LANES),
                  pieces = strips * divide_up(nz, DEPTH);
    const int warps = SUITE_TEAMS(smaller(pieces, MOST_TEAMS));
#pragma omp target is_device_ptr(in, out) thread_limit(SUITE_THREADS(1)) SUITE_CLAUSES
#pragma omp teams distribute dist_schedule(static, 1) num_teams(warps)
    for (int64_t piece = 0; piece < pieces; piece++) {
        const int64_t front = piece / strips * DEPTH, first = piece % strips * LANES;
#pragma omp simd
        for (int64_t column = first; column < smaller(first + LANES, plane); column++) {
            const int64_t x = column % nx, y = column / nx, last = (nz - 1) * plane + column;
            const int inner = x > 0 && x < nx - 1 && y > 0 && y < ny - 1;
            const int64_t east = inner, south = inner ? nx : 0;
            int64_t i = front * plane + column;
            real below = in[front > 0 ? i - plane : i], own = in[i];
            for (int64_t z = front; z < smaller(front + DEPTH, nz); z += 2) {
                const int64_t j = smaller(i + plane, last), k = smaller(j + plane, last);
                const real next = in[j], above = in[k];
                const real of_own =
                    in[i - east] + in[i + east] + in[i - south] + in[i + south] + below + next;
                const real of_next =
                    in[j - east] + in[j + east] + in[j - south] + in[j + south] + own + above;
                out[i] = inner && z > 0 && i < last ? own / 4 + of_own / 8 : own;
                out[j] = inner && j < last ? next / 4 + of_next / 8 : next;
                below = next, own = above, i = k;
            }
        }
        SUITE_PROOF(piece == 0);
    }
}
