/* cuBLAS, loaded at run time and held to the precision of its inputs. */
#ifndef MATMUL_CUBLAS_H
#define MATMUL_CUBLAS_H

#include <stdint.h>

#include "common/base/element.h"
#include "common/vendor/cuda.h"

/* NULL where cuBLAS loads, else why it does not. */
const char *cublas_problem(void);

/* Chooses the newest cuBLAS that works on the GPU of `context`. NULL, or why there is none. */
const char *cublas_problem_on(cuda_context context, const struct gpu *gpu);

const char *cublas_version(void); /* of the last one chosen, or else of the first that loads */

/* C = A B, row-major, with sizes up to INT_MAX, in the context that holds C. Returns when the GPU
 * has finished. The driver must confirm that C is in a GPU's memory, or the program ends. */
void cublas_multiply(enum element type, int64_t m, int64_t n, int64_t k, const void *a,
                     const void *b, void *c);

/* The same for `count` square matrices that lie one after another. */
void cublas_multiply_batch(enum element type, int64_t count, int side, const void *a, const void *b,
                           void *c);

#endif
