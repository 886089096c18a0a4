/* The reduction clauses on the CPU, with `simd` where the operation allows it. */
#include "bench/reduce/kernel.h"

#pragma omp declare reduction(best : struct candidate : omp_out = better(omp_out, omp_in))         \
    initializer(omp_priv = no_candidate())

static real sum_of(const real *x, int64_t count) {
    real sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < count; i++) {
        sum += x[i];
    }
    return sum;
}

static struct candidate best_of(const real *x, int64_t first, int64_t end) {
    struct candidate found = no_candidate();
    for (int64_t i = first; i < end; i++) {
        if (x[i] > found.value) {
            found = (struct candidate){x[i], (int32_t)i};
        }
    }
    return found;
}

enum { BLOCK = 4096 }; /* elements of a whole array that a thread takes as one row */

REDUCE_KERNEL(TYPED(reduce_host), real) {
    const int64_t length = reduction == ROWS ? columns : BLOCK, rows = divide_up(n, length);
    struct candidate found = no_candidate();
    real sum = 0;
    HOST_PARALLEL_FOR(reduction(+ : sum) reduction(best : found))
    for (int64_t row = 0; row < rows; row++) {
        const int64_t first = row * length, end = smaller(first + length, n);
        if (reduction == SUM) {
            sum += sum_of(x + first, end - first);
        } else if (reduction == ARGMAX) {
            found = better(found, best_of(x, first, end));
        } else {
            ((real *)out)[row] = sum_of(x + first, end - first);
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
