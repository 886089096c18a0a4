#include "common/driver/turns.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/allocate.h"
#include "common/driver/launch.h"

enum { FEWEST_IN_SHORT_TURN = 3, MOST_IN_TURN = 250 }; /* samples */

struct turn {
    double seconds[MOST_IN_TURN], spent;
    int count;
};

struct pair {
    struct bench_case *c, *control;
    double min_time;
    struct turn own;          /* the case's samples since the control's last turn */
    double debt;              /* how much longer the control has run than its turns allow */
    double *medians, *ratios; /* for each of its turns: its time, and that over the case's */
    int turns, launches;      /* the control's */
};

static double add_sample(struct turn *turn, struct bench_case *c) {
    const double seconds = turn->seconds[turn->count++] = case_sample(c);
    turn->spent += seconds;
    return seconds;
}

static bool is_over(const struct turn *turn, double min_time) {
    const int turns = turn->count >= FEWEST_IN_SHORT_TURN ? SHORT_TURNS : LONG_TURNS;
    return turn->count == MOST_IN_TURN || turn->spent > min_time / turns;
}

static double median_of(double *values, int count) {
    return count > 0 ? estimate_of(values, count).median : 0;
}

static double *with_value(double *values, int count, double value) {
    values = reallocate(values, (size_t)count + 1, sizeof *values);
    values[count] = value;
    return values;
}

/* A control that is slower than the case sits out turns, so that it at most doubles the time. */
static void take_control_turn(struct pair *pair) {
    struct turn *own = &pair->own;
    pair->debt = fmax(pair->debt - own->spent, 0);
    if (pair->debt < own->spent && !case_has_stopped(pair->control)) {
        struct turn turn = {0};
        while (!is_over(&turn, pair->min_time) && turn.spent <= own->spent) {
            add_sample(&turn, pair->control);
        }
        pair->launches += turn.count;
        pair->debt += turn.spent;
        const double median = median_of(turn.seconds, turn.count);
        const double ratio = median / median_of(own->seconds, own->count);
        pair->medians = with_value(pair->medians, pair->turns, median);
        pair->ratios = with_value(pair->ratios, pair->turns, ratio);
        pair->turns++;
    }
    own->count = 0;
    own->spent = 0;
}

static double sample_in_turn(void *context) {
    struct pair *pair = context;
    if (is_over(&pair->own, pair->min_time)) {
        take_control_turn(pair);
    }
    return add_sample(&pair->own, pair->c);
}

struct estimate sample_in_turns(const struct sampling *sampling, struct bench_case *c,
                                struct bench_case *control, struct turns *turns) {
    struct pair pair = {c, control, sampling->min_time};
    struct sampling own = *sampling;
    own.time_limit /= 2;
    const struct estimate seconds = sample_seconds(&own, sample_in_turn, &pair);
    take_control_turn(&pair);
    *turns = (struct turns){pair.launches, median_of(pair.medians, pair.turns),
                            median_of(pair.ratios, pair.turns)};
    free(pair.medians);
    free(pair.ratios);
    return seconds;
}
