/* The `reduction` clause, across all teams for a sum and within a team for each row. */
#include "bench/reduce/kernel.h"
#include "common/device/copies.h"

REDUCE_KERNEL(TYPED(reduce_plain_argmax), real);

static void TYPED(sum_all)(int64_t n, const real *x, real *out, WHERE_TO_RUN) {
    real sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) device(device)                 \
    num_teams(teams) thread_limit(threads) is_device_ptr(x) map(sum) map(proof[ : 1])
    for (int64_t i = 0; i < n; i++) {
        sum += x[i];
        if (i == 0) {
            RECORD_PROOF(proof);
        }
    }
    device_send(out, &sum, sizeof sum, device);
}

static void TYPED(sum_rows)(int64_t n, int64_t columns, const real *x, real *sums, WHERE_TO_RUN) {
    const int64_t rows = divide_up(n, columns);
#pragma omp target teams distribute device(device) num_teams(teams) thread_limit(threads)          \
    is_device_ptr(x, sums) map(proof[ : 1])
    for (int64_t row = 0; row < rows; row++) {
        const int64_t end = smaller((row + 1) * columns, n);
        real sum = 0;
#pragma omp parallel for reduction(+ : sum)
        for (int64_t i = row * columns; i < end; i++) {
            sum += x[i];
            if (i == 0) {
                RECORD_PROOF(proof);
            }
        }
        sums[row] = sum;
    }
}

REDUCE_KERNEL(TYPED(reduce_plain), real) {
    if (reduction == SUM) {
        TYPED(sum_all)(n, x, out, device, teams, threads, proof);
    } else if (reduction == ROWS) {
        TYPED(sum_rows)(n, columns, x, out, device, teams, threads, proof);
    } else {
        TYPED(reduce_plain_argmax)(reduction, n, columns, x, out, device, teams, threads, proof);
    }
}
