/* The first place of the largest of n elements.
 *
 *     for each i
 *         if (x[i] > x[place])
 *             place = i;
 *
 * A user-defined reduction keeps the better of two candidates. `place` is the host's. */
#include <math.h>

#include "offbench_kernel.h"

struct candidate {
    real value;
    int32_t place;
};

static inline struct candidate no_candidate(void) {
    return (struct candidate){-INFINITY, INT32_MAX};
}

/* By address, since Clang 21 reads a mapped struct that is passed by value from the stack. */
static inline void keep_better(struct candidate *kept, const struct candidate *other) {
    const struct candidate a = {kept->value, kept->place}, b = {other->value, other->place};
    *kept = b.value > a.value || (b.value == a.value && b.place < a.place) ? b : a;
}

#pragma omp declare reduction(best : struct candidate : keep_better(&omp_out, &omp_in))            \
    initializer(omp_priv = no_candidate())

KERNEL(reduce_plain_argmax, int64_t n, const real *x, int32_t *place) {
    struct candidate found = no_candidate();
#pragma omp target teams distribute parallel for reduction(best : found) map(found)                \
    is_device_ptr(x) SUITE_CLAUSES SUITE_GEOMETRY
    for (int64_t i = 0; i < n; i++) {
        keep_better(&found, &(struct candidate){x[i], (int32_t)i});
        SUITE_PROOF(i == 0);
    }
    *place = found.place;
}
