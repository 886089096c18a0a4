/* c[p] = a[p] b[p], for `count` square matrices that lie one after another. A side is 32 at most.
 *
 *     for each p, i, j and l
 *         c[p][i][j] += a[p][i][l] * b[p][l][j];
 *
 * Under GCC a team is one warp, whose lanes are those of a `simd` loop. They share each product,
 * and a lane keeps four rows of one column in registers, so that each load feeds several sums. */
#include "offbench_kernel.h"

enum { ROOM = 2048, MOST_TEAMS = 1024 }; /* libgomp keeps the stacks of that many */

KERNEL(batched_standard, int64_t count, int side, const real *a, const real *b, real *c) {
    const int area = side * side, most = ROOM / area, bands = (side + 3) / 4;
    const int64_t groups = divide_up(count, most);
    const int warps = SUITE_TEAMS(smaller(groups, MOST_TEAMS));
#pragma omp target is_device_ptr(a, b, c) thread_limit(SUITE_THREADS(1)) SUITE_CLAUSES
#pragma omp teams distribute num_teams(warps)
    for (int64_t group = 0; group < groups; group++) {
        const int pieces = (int)smaller(count - group * most, most) * bands * side;
#pragma omp simd
        for (int piece = 0; piece < pieces; piece++) {
            const int column = piece % side, band = piece / side % bands;
            const int64_t start = (group * most + piece / side / bands) * area,
                          last = start + area - side;
            /* A row past the last is the last again. */
            const int64_t p = start + 4 * band * side, q = smaller(p + side, last);
            const int64_t r = smaller(q + side, last), s = smaller(r + side, last);
            real of_p = 0, of_q = 0, of_r = 0, of_s = 0;
#pragma GCC unroll 8
            for (int l = 0; l < side; l++) {
                const real factor = b[start + l * side + column];
                of_p += a[p + l] * factor, of_q += a[q + l] * factor;
                of_r += a[r + l] * factor, of_s += a[s + l] * factor;
            }
            c[p + column] = of_p, c[q + column] = of_q, c[r + column] = of_r, c[s + column] = of_s;
        }
        SUITE_PROOF(group == 0);
    }
}
