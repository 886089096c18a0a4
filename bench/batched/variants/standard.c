/* c[p] = a[p] b[p], for `count` square matrices that lie one after another. A side is 32 at most.
 *
 *     for each p, i, j and l
 *         c[p][i][j] += a[p][i][l] * b[p][l][j];
 *
 * A team copies a group of products to its own memory, in order, and many threads share each. A
 * thread keeps a few rows of one column in registers, so that each load feeds several sums. */
#include "offbench_kernel.h"

enum { THREADS = 256, ITEMS = 64 / sizeof(real), ROOM = THREADS * ITEMS, ROWS = 4 };

KERNEL(batched_standard, int64_t count, int side, const real *a, const real *b, real *c) {
    const int area = side * side, most = ROOM / area, bands = (side + ROWS - 1) / ROWS;
    const int64_t groups = divide_up(count, most);
#pragma omp target teams distribute is_device_ptr(a, b, c)                                         \
    SUITE_CLAUSES num_teams(SUITE_TEAMS(groups)) thread_limit(SUITE_THREADS(THREADS))
    for (int64_t group = 0; group < groups; group++) {
        real left[ROOM], right[ROOM]; /* Declared here, they are in the team's on-chip memory. */
#pragma omp parallel
        {
            const int products = (int)smaller(count - group * most, most);
            const int64_t start = group * most * area;
#pragma omp for
            for (int thread = 0; thread < THREADS; thread++) {
                real of_a[ITEMS], of_b[ITEMS]; /* all before any is stored */
                for (int item = 0; item < ITEMS; item++) {
                    const int e =
                        thread + item * THREADS < products * area ? thread + item * THREADS : 0;
                    of_a[item] = a[start + e], of_b[item] = b[start + e];
                }
                for (int item = 0; item < ITEMS; item++) {
                    left[thread + item * THREADS] = of_a[item];
                    right[thread + item * THREADS] = of_b[item];
                }
                SUITE_PROOF(group == 0 && thread == 0);
            }
#pragma omp for
            for (int piece = 0; piece < products * bands * side; piece++) {
                const int band = (int)((unsigned)piece / side), column = piece - band * side;
                const int product = (int)((unsigned)band / bands), top = band - product * bands;
                int rows[ROWS]; /* A row past the last is the last again. */
                for (int r = 0; r < ROWS; r++) {
                    rows[r] = product * area +
                              (top + r * bands < side ? top + r * bands : side - 1) * side;
                }
                real sums[ROWS] = {0};
#pragma GCC unroll 4
                for (int l = 0; l < side; l++) {
                    for (int r = 0; r < ROWS; r++) {
                        sums[r] += left[rows[r] + l] * right[product * area + l * side + column];
                    }
                }
                for (int r = 0; r < ROWS; r++) {
                    if (top + r * bands < side) {
                        c[start + rows[r] + column] = sums[r];
                    }
                }
            }
        }
    }
}
