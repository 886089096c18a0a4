/* spmv's problem: a matrix, its blocks, x, and the y that they must give. */
#ifndef SPMV_OPERANDS_H
#define SPMV_OPERANDS_H

#include "bench/spmv/kernel.h"
#include "bench/spmv/matrix.h"
#include "common/application/problem.h"

enum { STARTS, INDICES, VALUES, X, BLOCKS }; /* its inputs */

struct work spmv_work(enum element type, double rows, double columns, double entries);

/* A pattern gets whole numbers, and an exact check. A file's values have an error allowed. */
void operands_from_pattern(struct bench_case *c, const struct pattern *pattern,
                           struct problem *problem);
void operands_from_matrix(struct bench_case *c, const struct matrix *matrix,
                          struct problem *problem);

struct csr csr_of(const struct problem *problem);

#endif
