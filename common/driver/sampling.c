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

static int ascending(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* How many samples to drop at each end. The number of samples below the true median is
 * Binomial(count, 1/2), whatever their distribution; each tail may hold 2.5%. */
static int samples_outside_interval(int count) {
    double log_probability = -count * log(2.0), tail = 0;
    for (int below = 0;; below++) {
        tail += exp(log_probability);
        if (tail > 0.025) {
            return below > 0 ? below - 1 : 0;
        }
        log_probability += log((double)(count - below) / (below + 1));
    }
}

struct estimate estimate_of(double *values, int count) {
    qsort(values, (size_t)count, sizeof *values, ascending);
    const int outside = samples_outside_interval(count);
    return (struct estimate){
        .median = (values[(count - 1) / 2] + values[count / 2]) / 2,
        .low = values[outside],
        .high = values[count - 1 - outside],
        .samples = count,
    };
}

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

struct estimate estimate_rate(struct estimate seconds, double work) {
    return (struct estimate){work / seconds.median, work / seconds.high, work / seconds.low,
                             seconds.samples};
}

struct estimate estimate_scaled(struct estimate estimate, double factor) {
    return (struct estimate){estimate.median * factor, estimate.low * factor,
                             estimate.high * factor, estimate.samples};
}
