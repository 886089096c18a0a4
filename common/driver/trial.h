/* Trying a case small, so that one that would outlast its time limit is never started. */
#ifndef COMMON_TRIAL_H
#define COMMON_TRIAL_H

#include "common/driver/benchmark.h"

/* Warm-ups and samples that must still fit the time limit, from timing `first` on. */
int trial_fewest_launches(const struct bench_case *c, int first);

/* Skips the case if they would not. */
void trial_run(struct bench_case *c);

#endif
