/* A struct with two pointers, which a mapper attaches. The arrays are on the device already. The
 * twin passes the pointers themselves. */
#include "offbench_kernel.h"

enum { MOST = 4096 }; /* elements, so few that the mapping is what takes time */

struct span {
    const real *x;
    real *y;
    int64_t n;
};
#pragma omp declare mapper(struct span s) map(s, s.x[ : s.n], s.y[ : s.n])

ON_HOST(struct_mapper_serial, int64_t n, const real *x, real *y) {
    for (int64_t i = 0; i < smaller(n, MOST); i++) {
        y[i] = 2 * x[i] + 1;
    }
}

KERNEL(struct_mapper, int64_t n, const real *x, real *y) {
    n = smaller(n, MOST);
    struct span span = {x, y, n};
#pragma omp target teams distribute parallel for map(to : span) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        span.y[i] = 2 * span.x[i] + 1;
        SUITE_PROOF(i == 0);
    }
    /* LLVM 19 and 22 leave the struct mapped, which spoils the next call. Else this does nothing.
     */
#pragma omp target exit data map(release : span.n) SUITE_DEVICE
}

KERNEL(struct_mapper_twin, int64_t n, const real *x, real *y) {
    n = smaller(n, MOST);
#pragma omp target teams distribute parallel for map(to : x[ : n]) map(from : y[ : n]) SUITE_CLAUSES
    for (int64_t i = 0; i < n; i++) {
        y[i] = 2 * x[i] + 1;
        SUITE_PROOF(i == 0);
    }
}
