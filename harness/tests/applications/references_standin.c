/* Stands in for the library of CUDA references, on a GPU whose memory is the host's. It has only
 * f64: scan's `cub`, which STANDIN_REFERENCE makes `idle`, `failing` or `unfit`, and two sums, of
 * which it makes one slow. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/application/cuda/support.h"

static int is(const char *fault) {
    const char *chosen = getenv("STANDIN_REFERENCE");
    return chosen && strcmp(chosen, fault) == 0;
}

const char *references_try(void) {
    return is("unfit") ? "no kernel image is available" : NULL;
}

const char *references_finish(void) {
    return is("failing") ? "an illegal address" : NULL;
}

struct peaks references_peaks(void) {
    return (struct peaks){.bytes = 500e9, .flops_f32 = 2e12, .flops_f64 = 1e12};
}

void scan_cub_f64(int64_t n, const double *x, double *sums) {
    for (int64_t i = 0; i < n && !is("idle"); i++) {
        sums[i] = x[i] + (i ? sums[i - 1] : 0);
    }
}

static void add_up(int64_t n, const double *x, double *sum, int is_slow) {
    *sum = 0;
    for (int64_t i = 0; i < n; i++) {
        *sum += x[i];
    }
    if (is_slow) {
        usleep(5000);
    }
}

void reduce_cub_f64(int reduction, int64_t n, int64_t columns, const double *x, double *sum) {
    (void)reduction, (void)columns;
    add_up(n, x, sum, !is("slow-rival"));
}

void reduce_cuda_tuned_f64(int reduction, int64_t n, int64_t columns, const double *x,
                           double *sum) {
    (void)reduction, (void)columns;
    add_up(n, x, sum, is("slow-rival"));
    *sum += is("wrong-rival");
}
