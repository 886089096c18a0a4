/* c[p] = a[p] b[p], for `count` square matrices that lie one after another. A side is 32 at most.
 *
 *     for each p, i, j and l
 *         c[p][i][j] += a[p][i][l] * b[p][l][j];
 *
 * A thread takes each product, with a private array for b's transpose. Neighbouring threads read a
 * whole matrix apart, and the driver reserves that array for every thread that the GPU can hold. */
#include "offbench_kernel.h"

enum { LONGEST_SIDE = 32 };

KERNEL(batched_plain, int64_t count, int side, const real *a, const real *b, real *c) {
#pragma omp target teams distribute parallel for is_device_ptr(a, b, c) SUITE_CLAUSES SUITE_GEOMETRY
    for (int64_t product = 0; product < count; product++) {
        const int64_t start = product * side * side;
        real scratch[LONGEST_SIDE * LONGEST_SIDE];
        for (int i = 0; i < side; i++) {
            for (int j = 0; j < side; j++) {
                scratch[j * side + i] = b[start + i * side + j];
            }
        }
        for (int i = 0; i < side; i++) {
            for (int j = 0; j < side; j++) {
                real sum = 0;
                for (int l = 0; l < side; l++) {
                    sum += a[start + i * side + l] * scratch[j * side + l];
                }
                c[start + i * side + j] = sum;
            }
        }
        SUITE_PROOF(product == 0);
    }
}
