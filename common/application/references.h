/* The library that nvcc builds from each benchmark's cuda/ folder, loaded at run time. Its kernels
 * run in OpenMP's own context, on the same inputs. */
#ifndef COMMON_APPLICATION_REFERENCES_H
#define COMMON_APPLICATION_REFERENCES_H

#include "common/application/problem.h"

/* For a variant whose kernel is BENCHMARK_VARIANT_TYPE there. */
const char *obstacle_to_reference(const struct bench_case *c);
any_function *reference_kernel(const struct bench_case *c);

/* Waits for the kernel in the current context, and stops the case if it failed. */
void reference_finish(struct bench_case *c);

/* The least time for that work at the GPU's measured peaks, or 0 where they are not known. */
double least_seconds(const struct bench_case *c, struct work work);

#endif
