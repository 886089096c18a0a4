/* The one header that a benchmark includes, in C or C++. docs/own-kernel.md is the guide.
 *
 *     static const struct benchmark jacobi = {.name = "jacobi", .variants = variants, ...};
 *     int main(int argc, char **argv) { return offbench_main(&jacobi, argc, argv); }
 */
#ifndef OFFBENCH_H
#define OFFBENCH_H

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

#include "common/base/allocate.h"
#include "common/base/bytes.h"
#include "common/base/random.h"
#include "common/device/copies.h"
#include "common/device/lanes.h"
#include "common/device/mapping.h"
#include "common/driver/arrays.h"
#include "common/driver/benchmark.h"
#include "common/driver/obstacles.h"

#ifdef __cplusplus
}
#endif

#endif
