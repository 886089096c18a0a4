#include "common/driver/sampling.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/allocate.h"

enum {
    FEWEST_SAMPLES = 3,
    FEWEST_FOR_INTERVAL = 6,
    MOST_SAMPLES = 20000,
    PATIENCE = 4, /* an unstable median gets this many times `min_time` */
    FEW_SAMPLES = 30,
    PATIENCE_WITH_FEW = 12,
};
static const double STABLE_WIDTH = 0.02;  /* of the interval, relative to the median */
static const double WARM_UP_SHARE = 0.25; /* of `min_time`: a GPU's clock needs time to rise */

/* Given the time spent, in units of `min_time`, which is 1 or more. */
static bool is_enough(double *values, int count, double spent) {
    const struct estimate estimate = estimate_of(values, count);
    if (estimate.high - estimate.low <= STABLE_WIDTH * estimate.median) {
        return count >= FEWEST_FOR_INTERVAL || spent >= PATIENCE;
    }
    return spent >= (count < FEW_SAMPLES ? PATIENCE_WITH_FEW : PATIENCE);
}

double sampling_warm_up(const struct sampling *sampling, double (*timed)(void *), void *context) {
    if (sampling->warm) {
        return 0;
    }
    const double enough = WARM_UP_SHARE * fmin(sampling->min_time, sampling->time_limit);
    double spent = timed(context);
    for (int calls = 1; !sampling->repeat && spent < enough && calls < MOST_SAMPLES; calls++) {
        spent += timed(context);
    }
    return spent;
}

struct estimate sample_seconds(const struct sampling *sampling, double (*timed)(void *context),
                               void *context) {
    const double limit = sampling->time_limit - sampling_warm_up(sampling, timed, context);
    const int most = sampling->repeat ? sampling->repeat : MOST_SAMPLES;
    double *seconds = allocate((size_t)most, sizeof *seconds);
    double spent = 0;
    int count = 0, next_look = FEWEST_SAMPLES;
    while (count < most) {
        const double last = seconds[count++] = timed(context);
        spent += last;
        if (sampling->repeat) {
            continue;
        }
        if (spent + last > limit) {
            break;
        }
        if (count >= next_look && spent >= sampling->min_time) {
            if (is_enough(seconds, count, spent / sampling->min_time)) {
                break;
            }
            next_look = count + 1 + count / 8; /* a look sorts the samples */
        }
    }
    const struct estimate estimate = estimate_of(seconds, count);
    free(seconds);
    return estimate;
}
