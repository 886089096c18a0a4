/* The life of a case: set up, try it small, warm up, poison, clear the proof, sample, check, judge.
 * Nothing that ran before the poison can satisfy the check or the proof. */
#include "common/device/affinity.h"
#include "common/driver/arrays.h"
#include "common/driver/control.h"
#include "common/driver/trial.h"

/* This timing's part of the time that is left. */
static struct sampling sampling_for(const struct measuring *m, double start) {
    const struct bench_case *c = m->c;
    struct sampling sampling = c->options->sampling;
    sampling.warm = c->timing > 0 && !c->benchmark->separate_timings;
    sampling.time_limit -= measuring_largest(m, clock_now() - start);
    sampling.time_limit *= (sampling.warm ? 1.0 : 2.0) / trial_fewest_launches(c, c->timing);
    return sampling;
}

static struct result take_timing(struct measuring *m, struct control *control,
                                 struct sampling sampling) {
    control_before_samples(control, &sampling);
    sampling.time_limit -= measuring_warm_up(m, &sampling);
    sampling.warm = true;
    measuring_before_samples(m);

    const int cpu = measuring_bind(m);
    const struct estimate seconds = control ? control_sample_in_turns(control, &sampling)
                                            : sample_seconds(&sampling, measuring_sample, m);
    affinity_release();
    const struct gpu_state state = nvml_state(m->c->device.gpu.uuid);

    struct result outcome = measuring_after_samples(m, seconds);
    outcome.circumstances =
        (struct circumstances){.bound = cpu != NOT_BOUND, .cpu = cpu, .gpu = state};
    control_after_samples(control, &outcome);
    return outcome;
}

static void take_timings(struct measuring *m, const struct bench_case *planned) {
    struct bench_case *c = m->c;
    nvml_state(c->device.gpu.uuid); /* starting NVML later would let the clocks settle */
    double start = clock_now();
    trial_run(m);
    start -= clock_now();
    struct control *control = control_begin(m, planned);
    start += clock_now(); /* the case does not pay for its control's set-up */
    for (c->timing = 0; c->timing < c->timings && !case_has_stopped(c); c->timing++) {
        const struct result outcome = take_timing(m, control, sampling_for(m, start));
        c->outcomes[c->timing] = outcome;
        if (outcome.status != OK && !c->benchmark->separate_timings && !case_has_stopped(c)) {
            c->stop = outcome;
        }
    }
    control_end(control);
}

/* With nothing to time, a case is launched once, and the driver itself touches no device. */
static void take_readings(struct measuring *m) {
    case_arrays_restore(m->c);
    measuring_poison(m);
    measuring_launch(m);
    if (!measuring_has_stopped(m)) {
        m->c->outcomes[0] = measuring_judge(m, (struct estimate){0});
    }
}

void case_measure(struct bench_case *c, const struct processes *processes) {
    struct measuring m = {c, processes};
    const struct bench_case planned = *c;
    if (!measuring_begin(&m)) {
        return;
    }
    if (!case_has_stopped(c) && c->timings > 0) {
        take_timings(&m, &planned);
    } else if (!case_has_stopped(c)) {
        take_readings(&m);
    }
    measuring_end(&m);
}
