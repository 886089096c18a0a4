/* Sampling until a median is stable. */
#ifndef COMMON_SAMPLING_H
#define COMMON_SAMPLING_H

#include <stdbool.h>

#include "common/base/clock.h"
#include "common/base/estimate.h"

struct sampling {
    int repeat;        /* exactly this many samples, or 0 to sample until the median is stable */
    double min_time;   /* seconds to sample at least */
    double time_limit; /* seconds after which no further sample starts */
    bool warm;         /* the work has just run, and needs no warm-up */
};

/* Runs `timed` until the clocks have risen, unless the work is warm. Returns the seconds spent. */
double sampling_warm_up(const struct sampling *sampling, double (*timed)(void *context),
                        void *context);

/* Warms up, then samples `timed`, which does the work once and returns the seconds that it took.
 * When to stop depends on those returned times alone, so MPI ranks that return the same times
 * stop together. */
struct estimate sample_seconds(const struct sampling *sampling, double (*timed)(void *context),
                               void *context);

#endif
