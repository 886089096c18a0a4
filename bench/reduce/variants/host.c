/* The reduction clauses on the CPU. */
#include "bench/reduce/kernel.h"

DECLARE_BEST_REDUCTION

REDUCE_KERNEL(TYPED(reduce_host), real) {
    /* The rows are the units of work, and for the other two a row is one element. */
    const int64_t length = reduction == ROWS ? columns : 1, rows = divide_up(n, length);
    struct candidate found = no_candidate();
    real sum = 0;
    HOST_PARALLEL_FOR(reduction(+ : sum) reduction(best : found))
    for (int64_t row = 0; row < rows; row++) {
        if (reduction == SUM) {
            sum += x[row];
        } else if (reduction == ARGMAX) {
            found = better(found, (struct candidate){x[row], (int32_t)row});
        } else {
            real own = 0;
#pragma omp simd reduction(+ : own)
            for (int64_t i = row * length; i < smaller((row + 1) * length, n); i++) {
                own += x[i];
            }
            ((real *)out)[row] = own;
        }
        if (row == 0) {
            RECORD_PROOF(proof);
        }
    }
    if (reduction == SUM) {
        *(real *)out = sum;
    } else if (reduction == ARGMAX) {
        *(int32_t *)out = found.place;
    }
}
