/* A case's own output on the device: spoiling it, and checking every element against the problem's.
 */
#ifndef COMMON_APPLICATION_OUTPUT_H
#define COMMON_APPLICATION_OUTPUT_H

#include "common/application/problem.h"

enum { OUTPUT_WINDOW_BYTES = 32 << 20 }; /* the most of it that the host holds at once */

void *output_new(const struct problem *problem); /* release with omp_target_free */

/* Sets every bit, which makes a NaN or -1, and does so for a little way past the end. */
void output_poison(const struct problem *problem, void *output);

struct check output_check(const struct problem *problem, void *output);

#endif
