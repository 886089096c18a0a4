/* y = A x, where A is in compressed sparse rows.
 *
 *     for each row
 *         for (e = starts[row]; e < starts[row + 1]; e++)
 *             y[row] += values[e] * x[indices[e]];
 *
 * A team multiplies its rows' entries in order, a tile at a time and whatever rows they are in. So
 * every thread has equal work and reads beside its neighbour. The rows are then added up from team
 * memory, where sums of spans shorten the long ones. */
#include "offbench_kernel.h"

enum { THREADS = 256, ITEMS = 8, TILE = THREADS * ITEMS, SPAN = 16, SPANS = TILE / SPAN };

/* After each span of products comes its sum, which also spreads the spans over the banks. */
static inline unsigned padded(unsigned entry) {
    return entry + entry / SPAN;
}

static inline real sum_of(const real *products, int from, int to) {
    real sum = 0;
#pragma GCC unroll 4
    for (int e = from; e < to; e++) {
        sum += products[padded(e)];
    }
    return sum;
}

KERNEL(spmv_standard, int64_t rows, const int32_t *starts, const int32_t *indices,
       const real *values, const real *x, real *y) {
#pragma omp target teams distribute is_device_ptr(starts, indices, values, x, y)                   \
    SUITE_CLAUSES num_teams(SUITE_TEAMS(divide_up(rows, THREADS)))                                 \
    thread_limit(SUITE_THREADS(THREADS))
    for (int64_t top = 0; top < rows; top += THREADS) {
        real products[TILE + SPANS], sums[THREADS]; /* Declared here, they are on the chip. */
#pragma omp parallel
        {
            const int me = omp_get_thread_num(), team_size = omp_get_num_threads();
            const int count = (int)smaller(rows - top, THREADS);
            const int32_t start = starts[top], end = starts[top + count];
            int64_t first = start;
            do {
                const int entries = (int)smaller(end - first, TILE);
                const int loading = (entries > 0) * THREADS;
#pragma GCC unroll 1
                for (int thread = me; thread < loading; thread += team_size) {
                    real own[ITEMS]; /* all before any is stored */
                    for (int item = 0; item < ITEMS; item++) {
                        const unsigned e =
                            thread + item * THREADS < entries ? thread + item * THREADS : 0;
                        own[item] = (values + first)[e] * x[(indices + first)[e]];
                    }
                    for (int item = 0; item < ITEMS; item++) {
                        products[padded(thread) + padded(item * THREADS)] = own[item];
                    }
                }
#pragma omp barrier
#pragma GCC unroll 1
                for (int span = me; span < entries / SPAN; span += team_size) {
                    real *own = products + padded(span * SPAN);
                    own[SPAN] = sum_of(own, 0, SPAN);
                }
#pragma omp barrier
#pragma GCC unroll 1
                for (int row = me; row < count; row += team_size) {
                    const int from = (int)larger(smaller(starts[top + row] - first, entries), 0);
                    const int to = (int)larger(smaller(starts[top + row + 1] - first, entries), 0);
                    const int whole = (from + SPAN - 1) / SPAN, ragged = to / SPAN;
                    real sum = first == start ? 0 : sums[row];
                    sum += sum_of(products, from, whole > ragged ? to : whole * SPAN);
#pragma GCC unroll 2
                    for (int span = whole; span < ragged; span++) {
                        sum += products[padded(span * SPAN) + SPAN];
                    }
                    sums[row] = sum += sum_of(products, whole > ragged ? to : ragged * SPAN, to);
                    if (first + TILE >= end) {
                        y[top + row] = sum;
                    }
                }
#pragma omp barrier
            } while ((first += TILE) < end);
            SUITE_PROOF(top == 0 && me == 0);
        }
    }
}
