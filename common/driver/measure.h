/* Measuring one case. measure.c has its steps in order. */
#ifndef COMMON_MEASURE_H
#define COMMON_MEASURE_H

#include "common/driver/benchmark.h"

/* Fills in c->outcomes, or stops the case. */
void case_measure(struct bench_case *c);

/* Measures a case that was ok again under CUPTI, and fills in c->device_time. That stays UNJUDGED
 * where there is nothing to trace, or no CUPTI. Tracing slows every later launch, so call this
 * after everything that the host's clock times. */
void case_time_on_device(struct bench_case *c);

#endif
