/* `plain` and `standard` have a file for each operation. This chooses among them. */
#include "bench/reduce/kernel.h"
#include "common/device/copies.h"
#include "common/device/resources.h"

void TYPED(reduce_plain_sum)(int64_t n, const real *x, real *total, WHERE_TO_RUN);
void TYPED(reduce_plain_argmax)(int64_t n, const real *x, int32_t *place, WHERE_TO_RUN);
void TYPED(reduce_plain_rows)(int64_t n, int64_t columns, const real *x, real *sums, WHERE_TO_RUN);

REDUCE_KERNEL(TYPED(reduce_plain), real) {
    if (reduction == SUM) {
        real total = 0;
        TYPED(reduce_plain_sum)(n, x, &total, device, teams, threads, proof);
        device_send(out, &total, sizeof total, device);
    } else if (reduction == ARGMAX) {
        int32_t place = 0;
        TYPED(reduce_plain_argmax)(n, x, &place, device, teams, threads, proof);
        device_send(out, &place, sizeof place, device);
    } else {
        TYPED(reduce_plain_rows)(n, columns, x, out, device, teams, threads, proof);
    }
}

void TYPED(reduce_standard_sum)(int64_t n, const real *x, real *partials, real *total,
                                WHERE_TO_RUN);
void TYPED(reduce_standard_argmax)(int64_t n, const real *x, real *maxima, int32_t *place,
                                   WHERE_TO_RUN);
void TYPED(reduce_standard_rows)(int64_t n, int64_t columns, const real *x, real *sums,
                                 WHERE_TO_RUN);

REDUCE_KERNEL(TYPED(reduce_standard), real) {
    real *partials = device_workspace(device, MOST_CHUNKS * sizeof *partials);
    if (reduction == SUM) {
        TYPED(reduce_standard_sum)(n, x, partials, out, device, teams, threads, proof);
    } else if (reduction == ARGMAX) {
        TYPED(reduce_standard_argmax)(n, x, partials, out, device, teams, threads, proof);
    } else {
        TYPED(reduce_standard_rows)(n, columns, x, out, device, teams, threads, proof);
    }
}
