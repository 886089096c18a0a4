#include "common/driver/trial.h"

#include <math.h>

#include "common/driver/launch.h"

enum {
    LEAST_GROWTH = 4,          /* a part of the work that is any nearer the whole is not tried */
    FIRST_TRIAL_TEAMS = 65536, /* a moment's work, even one after another on a CPU */
};

int trial_fewest_launches(const struct bench_case *c, int first) {
    const int timings = c->timings - first;
    return timings + (c->benchmark->separate_timings ? timings : first == 0);
}

/* Estimates the seconds of one launch from growing parts of it, and stops as soon as a part takes
 * a noticeable share of the time limit. 0 for work too small to need that. */
static double estimate_launch(struct bench_case *c, double (*shrink)(struct bench_case *, double)) {
    const double limit = c->options->sampling.time_limit;
    double estimate = 0, before = INFINITY, growth = INFINITY;
    for (int scale = 1; scale < INT_MAX / 2; scale *= 2) {
        const double last_growth = growth;
        growth = 1 / shrink(c, scale);
        if (!(growth >= LEAST_GROWTH && growth < last_growth)) {
            break;
        }
        double seconds = case_sample(c);
        if (scale == 1 || trial_fewest_launches(c, 0) * seconds * growth > limit) {
            seconds = fmin(seconds, case_sample(c)); /* the first may have loaded code */
        }
        estimate = seconds * growth;
        /* A time that did not grow with the part is overhead, or a busy machine: look further. */
        if (seconds > limit / (seconds > 3 * before ? 64 : 8)) {
            break;
        }
        before = seconds;
    }
    shrink(c, INFINITY);
    return estimate;
}

/* Teams cost time even when they have no work, so their number has a trial of its own. */
static double shrink_teams(struct bench_case *c, double scale) {
    if (c->benchmark->shrink) {
        c->benchmark->shrink(c, isinf(scale) ? scale : 1);
    }
    c->teams = (int)fmin(c->options->teams, FIRST_TRIAL_TEAMS * scale * scale * scale);
    return (double)c->teams / c->options->teams;
}

void trial_run(struct bench_case *c) {
    const double limit = c->options->sampling.time_limit;
    const int fewest = trial_fewest_launches(c, 0);
    proof_begin(&c->proof, c->device.number);
    double seconds = c->options->teams > FIRST_TRIAL_TEAMS ? estimate_launch(c, shrink_teams) : 0;
    const bool by_teams = fewest * seconds > limit;
    if (!by_teams && c->benchmark->shrink) {
        seconds = estimate_launch(c, c->benchmark->shrink);
    }
    proof_end(&c->proof, c->device.number);
    if (fewest * seconds > limit && !case_has_stopped(c)) {
        case_stop(c, SKIPPED, "too slow: about %s s a run%s, and %d must fit --time-limit %g",
                  format_figure(seconds).text, by_teams ? " with that many --teams" : "", fewest,
                  limit);
    }
}
