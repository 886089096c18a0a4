#include "common/driver/control.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/allocate.h"
#include "common/driver/trial.h"
#include "common/memory/free.h"

/* Short turns see the same machine on both sides. But a turn's first sample finds the caches cold,
 * so a turn has enough for its median to be a warm one, unless they take long. */
enum {
    SHORT_TURNS = 32, /* in `min_time` */
    LONG_TURNS = 8,
    FEWEST_IN_SHORT_TURN = 3, /* samples */
    MOST_IN_TURN = 250,
};

struct values {
    double *items;
    int count;
};

struct control {
    struct bench_case c;
    struct measuring m, *own;
    double min_time;
    double own_turn[MOST_IN_TURN], own_turn_seconds; /* since the control's last */
    int own_count, launches;
    double debt;                   /* how much longer the control has run than its turns allow */
    struct values medians, ratios; /* of each of its turns: its time, and that over the case's */
};

static void add_value(struct values *values, double value) {
    values->items = reallocate(values->items, (size_t)values->count + 1, sizeof *values->items);
    values->items[values->count++] = value;
}

static bool fits(const struct bench_case *c) {
    const struct bytes_needed needed =
        c->benchmark->bytes_needed ? c->benchmark->bytes_needed(c) : (struct bytes_needed){0};
    /* Twice: the case's own needs may not all have been touched or allocated yet. */
    return memory_fits(&c->device, 2 * needed.host, 2 * needed.device);
}

struct control *control_begin(struct measuring *own, const struct bench_case *planned) {
    struct bench_case c;
    if (case_has_stopped(own->c) || own->processes->worst || !cases_control_of(planned, &c)) {
        return NULL;
    }
    if (!fits(&c)) {
        case_note(own->c, "timed alone, with no room for %s beside it", c.variant->name);
        return NULL;
    }
    struct control *control = allocate(1, sizeof *control);
    *control = (struct control){.c = c, .m = {&control->c, own->processes}, .own = own};
    control->c.data = allocate(1, c.benchmark->data_size + 1);
    if (!measuring_begin(&control->m)) {
        free(control->c.data);
        free(control);
        return NULL;
    }
    trial_run(&control->m);
    if (case_has_stopped(&control->c)) {
        control_end(control);
        return NULL;
    }
    return control;
}

void control_before_samples(struct control *control, const struct sampling *sampling) {
    if (control) {
        control->c.timing = (int)fmin(control->own->c->timing, control->c.timings - 1);
        control->min_time = sampling->min_time;
        control->medians.count = control->ratios.count = control->launches = 0;
        control->debt = 0;
        struct sampling brief = *sampling;
        brief.min_time /= LONG_TURNS; /* the case's own warm-up raises the clocks */
        measuring_warm_up(&control->m, &brief);
        measuring_before_samples(&control->m);
    }
}

static bool turn_is_over(const struct control *control, int samples, double seconds) {
    const int turns = samples >= FEWEST_IN_SHORT_TURN ? SHORT_TURNS : LONG_TURNS;
    return samples == MOST_IN_TURN || seconds > control->min_time / turns;
}

/* A control that is slower than the case sits out turns, so that it at most doubles the time. */
static void take_turn(struct control *control) {
    control->debt = fmax(control->debt - control->own_turn_seconds, 0);
    if (control->debt < control->own_turn_seconds && !case_has_stopped(&control->c)) {
        double seconds[MOST_IN_TURN], spent = 0;
        int count = 0;
        while (!turn_is_over(control, count, spent) && spent <= control->own_turn_seconds) {
            spent += seconds[count++] = measuring_sample(&control->m);
        }
        control->launches += count;
        control->debt += spent;
        const double median = estimate_of(seconds, count).median;
        add_value(&control->medians, median);
        add_value(&control->ratios,
                  median / estimate_of(control->own_turn, control->own_count).median);
    }
    control->own_count = 0;
    control->own_turn_seconds = 0;
}

static double sample_in_turn(void *context) {
    struct control *control = context;
    if (turn_is_over(control, control->own_count, control->own_turn_seconds)) {
        take_turn(control);
    }
    const double seconds = measuring_sample(control->own);
    control->own_turn[control->own_count++] = seconds;
    control->own_turn_seconds += seconds;
    return seconds;
}

struct estimate control_sample_in_turns(struct control *control, const struct sampling *sampling) {
    struct sampling own = *sampling;
    own.time_limit /= 2;
    const struct estimate seconds = sample_seconds(&own, sample_in_turn, control);
    take_turn(control);
    return seconds;
}

static double work_of(const struct bench_case *c) {
    const struct metric *metric = case_metrics(c);
    while (metric->name && (metric->kind == METRIC_READING || metric->timing != c->timing)) {
        metric++;
    }
    return metric->work ? metric->work(c) : 1;
}

void control_after_samples(struct control *control, struct result *outcome) {
    if (!control) {
        return;
    }
    struct bench_case *c = &control->c, *own = control->own->c;
    const struct result judged =
        measuring_after_samples(&control->m, (struct estimate){.samples = control->launches});
    const struct result *result = case_has_stopped(c) ? &c->stop : &judged;
    if (outcome->status != OK) {
        return;
    }
    if (result->status != OK) {
        append(outcome->note, sizeof outcome->note, "no share, since %s beside it was %s: %s",
               c->variant->name, status_name(result->status), result->note);
        return;
    }
    struct circumstances *seen = &outcome->circumstances;
    append(seen->control, sizeof seen->control, "%s", c->variant->name);
    seen->control_seconds = estimate_of(control->medians.items, control->medians.count).median;
    if (case_metrics(c) == case_metrics(own)) {
        seen->share = estimate_of(control->ratios.items, control->ratios.count).median *
                      work_of(own) / work_of(c);
    }
}

void control_end(struct control *control) {
    if (control) {
        measuring_end(&control->m);
        free(control->c.data);
        free(control->medians.items);
        free(control->ratios.items);
        free(control);
    }
}
