/* The sum of each row of `columns` elements. There are n in all, so the last row may be short.
 *
 *     for each i
 *         sums[i / columns] += x[i];
 *
 * A team takes several rows, with as many threads to each as its length is worth. They combine
 * their sums in team memory, which costs less than a `reduction` for each row. */
#include "offbench_kernel.h"

enum { THREADS = 256, RUN = 4 }; /* A thread takes that many neighbours at once. */

KERNEL(reduce_standard_rows, int64_t n, int64_t columns, const real *x, real *sums) {
    int width = 1; /* threads to a row */
    while (width < THREADS && columns >= (width < 32 ? 16 : 64) * width) {
        width *= 2;
    }
    const int64_t rows = divide_up(n, columns), in_team = THREADS / width,
                  groups = divide_up(rows, in_team);
#pragma omp target teams distribute is_device_ptr(x, sums)                                         \
    SUITE_CLAUSES num_teams(SUITE_TEAMS(groups)) thread_limit(SUITE_THREADS(THREADS))
    for (int64_t group = 0; group < groups; group++) {
        real parts[THREADS]; /* Declared here, it is in the team's on-chip memory. */
#pragma omp parallel
        {
#pragma omp for
            for (int thread = 0; thread < THREADS; thread++) {
                const int64_t start = smaller((group * in_team + thread / width) * columns, n);
                const unsigned length = (unsigned)smaller(n - start, columns);
                real sum = 0;
                for (unsigned i = thread % width * RUN; i < length; i += width * RUN) {
                    const real *run = x + start + i;
                    for (int e = 0; e < RUN; e++) {
                        sum += i + e < length ? run[e] : 0;
                    }
                }
                parts[thread] = sum;
                SUITE_PROOF(group == 0 && thread == 0);
            }
#pragma omp for
            for (int row = 0; row < (int)smaller(rows - group * in_team, in_team); row++) {
                real sum = 0;
                for (int part = 0; part < width; part++) {
                    sum += parts[row * width + part];
                }
                sums[group * in_team + row] = sum;
            }
        }
    }
}
