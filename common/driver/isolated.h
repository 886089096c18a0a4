/* The driver for a benchmark that needs a fresh process for each case, or whose cases may crash. */
#ifndef COMMON_ISOLATED_H
#define COMMON_ISOLATED_H

#include "common/driver/benchmark.h"
#include "common/driver/child.h"

/* Like offbench_main, in a program that calls child_prepare through RUN_BEFORE_OFFLOAD_RUNTIME.
 * The case and its `data` come back from its process however that ends, and the metrics are read
 * from them in the first process, where no pointer in `data` holds. A case with nothing to time
 * gets a device with only its label, to open when it sees fit. */
int offbench_isolated_main(const struct benchmark *benchmark, int argc, char **argv);

#endif
