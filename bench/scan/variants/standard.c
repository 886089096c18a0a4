/* An inclusive prefix sum.
 *
 *     for each i
 *         sums[i] = sum += x[i];
 *
 * One launch sums each chunk, and a second scans them all at once. That reads x twice, so it can
 * reach two thirds of a copy's speed. A tile passes through team memory, so that threads read and
 * write side by side while each scans its own neighbours. `totals` is room for CHUNKS. */
#include "offbench_kernel.h"

/* ITEMS is odd, so that the threads' elements lie in different banks. */
enum {
    THREADS = 256,
    ITEMS = 64 / sizeof(real) + 1,
    TILE = THREADS * ITEMS,
    GROUP = 16,
    CHUNKS = 4096
};

/* Of the first `count` values, where there are `most`. */
static inline real sum_of(const real *values, int count, int most) {
    real sum = 0;
    for (int i = 0; i < most; i++) {
        sum += i < count ? values[i] : 0;
    }
    return sum;
}

KERNEL(scan_standard, int64_t n, const real *x, real *totals, real *sums) {
    const int64_t length = divide_up(n, CHUNKS * TILE) * TILE;
    const int chunks = (int)divide_up(n, length);
#pragma omp target teams distribute is_device_ptr(x, totals)                                       \
    SUITE_CLAUSES num_teams(SUITE_TEAMS(chunks)) thread_limit(SUITE_THREADS(THREADS))
    for (int chunk = 0; chunk < chunks - 1; chunk++) { /* None needs the last one's total. */
        real total = 0;
#pragma omp parallel for reduction(+ : total)
        for (int thread = 0; thread < THREADS; thread++) {
            for (int64_t i = chunk * length + thread; i < (chunk + 1) * length; i += TILE) {
                for (int e = 0; e < ITEMS; e++) {
                    total += x[i + e * THREADS];
                }
            }
        }
        totals[chunk] = total;
    }
#pragma omp target teams distribute is_device_ptr(x, totals, sums)                                 \
    SUITE_CLAUSES num_teams(SUITE_TEAMS(chunks)) thread_limit(SUITE_THREADS(THREADS))
    for (int chunk = 0; chunk < chunks; chunk++) {
        real items[TILE], own[THREADS], groups[THREADS / GROUP], before = 0; /* all on the chip */
#pragma omp parallel
        {
#pragma omp for reduction(+ : before)
            for (int earlier = 0; earlier < chunk; earlier++) {
                before += totals[earlier];
            }
            real carry = before;
            for (int64_t i = chunk * length; i < smaller((chunk + 1) * length, n); i += TILE) {
                const int count = (int)smaller(n - i, TILE);
#pragma omp for
                for (int t = 0; t < THREADS; t++) {
                    real loaded[ITEMS]; /* all before any is stored */
                    for (int e = 0; e < ITEMS; e++) {
                        loaded[e] = t + e * THREADS < count ? x[i + t + e * THREADS] : 0;
                    }
                    for (int e = 0; e < ITEMS; e++) {
                        items[t + e * THREADS] = loaded[e];
                    }
                    SUITE_PROOF(i == 0 && t == 0);
                }
#pragma omp for
                for (int t = 0; t < THREADS; t++) {
                    own[t] = sum_of(items + t * ITEMS, ITEMS, ITEMS);
                }
#pragma omp for
                for (int group = 0; group < THREADS / GROUP; group++) {
                    groups[group] = sum_of(own + group * GROUP, GROUP, GROUP);
                }
#pragma omp for
                for (int t = 0; t < THREADS; t++) {
                    real sum = carry + sum_of(groups, t / GROUP, THREADS / GROUP) +
                               sum_of(own + t / GROUP * GROUP, t % GROUP, GROUP);
                    for (int e = 0; e < ITEMS; e++) {
                        items[t * ITEMS + e] = sum += items[t * ITEMS + e];
                    }
                }
                carry = items[TILE - 1];
#pragma omp for
                for (int e = 0; e < count; e++) {
                    sums[i + e] = items[e];
                }
            }
        }
    }
}
