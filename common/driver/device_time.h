/* The metric device_us: how long a launch's kernels ran, by the GPU's own clock. */
#ifndef COMMON_DEVICE_TIME_H
#define COMMON_DEVICE_TIME_H

#include "common/driver/processes.h"

/* Gives a case that was ok a second life under CUPTI, with its own poison, proof and check, and
 * fills in c->device_time. That stays UNJUDGED where there is nothing to trace, or no CUPTI.
 * Tracing slows every later launch, so this comes after all that the host's clock times. */
void case_time_on_device(struct bench_case *c, const struct processes *processes);

#endif
