/* cuSPARSE, loaded at run time. */
#ifndef SPMV_CUSPARSE_H
#define SPMV_CUSPARSE_H

#include "bench/spmv/kernel.h"
#include "common/driver/benchmark.h"

const char *obstacle_to_cusparse(const struct bench_case *c);

/* y = A x, in the case's context. It stops the case on an error. A case's first call, which is its
 * warm-up, analyses the matrix and tries each of the library's methods, and keeps the faster. */
void cusparse_multiply(struct bench_case *c, const struct csr *a, void *x, void *y);

/* Forgets that case's matrix. */
void cusparse_release(const struct bench_case *c);

#endif
