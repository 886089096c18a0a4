/* An array of 64 structs with pointers, attached in a loop of `enter data`. The arrays are on the
 * device already. The twin passes two pointers. */
#include "offbench_kernel.h"

enum { MOST = 512, LENGTH = 8 }; /* elements in all, and in each struct */

struct span {
    const real *x;
    real *y;
    int64_t n;
};

ON_HOST(array_by_hand_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < smaller(n, MOST); i++) {
        y[i] = 2 * x[i] + 1;
    }
}

KERNEL(array_by_hand, int64_t n, const real *x, real *y) {
    n = smaller(n, MOST);
    const int64_t count = divide_up(n, LENGTH);
    struct span spans[MOST / LENGTH];
    for (int64_t s = 0; s < count; s++) {
        spans[s] = (struct span){x + s * LENGTH, y + s * LENGTH, smaller(LENGTH, n - s * LENGTH)};
    }
#pragma omp target data map(to : spans[ : count]) SUITE_DEVICE
    {
        for (int64_t s = 0; s < count; s++) {
#pragma omp target enter data map(to : spans[s].x[ : spans[s].n], spans[s].y[ : spans[s].n])       \
    SUITE_DEVICE
        }
#pragma omp target teams distribute parallel for map(to : spans[ : count]) SUITE_CLAUSES
        for (int64_t i = 0; i < n; i++) {
            // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the count covers n
            spans[i / LENGTH].y[i % LENGTH] = 2 * spans[i / LENGTH].x[i % LENGTH] + 1;
            SUITE_PROOF(i == 0);
        }
        for (int64_t s = 0; s < count; s++) {
#pragma omp target exit data map(release : spans[s].x[ : spans[s].n], spans[s].y[ : spans[s].n])   \
    SUITE_DEVICE
        }
    }
}

KERNEL(array_by_hand_twin, int64_t n, const real *x, real *y) {
    n = smaller(n, MOST);
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
        SUITE_PROOF(i == 0);
    }
}
