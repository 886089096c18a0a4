#include "common/base/estimate.h"

#include <math.h>
#include <stdlib.h>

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

struct estimate estimate_rate(struct estimate seconds, double work) {
    return (struct estimate){work / seconds.median, work / seconds.high, work / seconds.low,
                             seconds.samples};
}

struct estimate estimate_scaled(struct estimate estimate, double factor) {
    return (struct estimate){estimate.median * factor, estimate.low * factor,
                             estimate.high * factor, estimate.samples};
}
