/* The life of a case, from top to bottom:
 *
 *   1. Skip it if it can't run here. Otherwise set it up.
 *   2. Try a part of the work, and skip the case if the whole would take too long (trial.c).
 *   3. Set up its control, which is a case of its own and takes the same steps.
 *   4. For each timing: warm up, poison the output, clear the proof, sample (sampling.c, turns.c),
 *      and judge (judge.c). So nothing that ran before the poison can pass the check or the proof.
 *   5. Tear it down.
 *   6. Later, on an NVIDIA GPU, take steps 1, 4 and 5 again under CUPTI, for device_us.
 *
 * Every launch, timed or not, goes through launch.c. */
#include "common/driver/measure.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/allocate.h"
#include "common/device/affinity.h"
#include "common/device/idle_threads.h"
#include "common/driver/arrays.h"
#include "common/driver/driver.h"
#include "common/driver/judge.h"
#include "common/driver/launch.h"
#include "common/driver/obstacles.h"
#include "common/driver/trial.h"
#include "common/driver/turns.h"
#include "common/memory/free.h"

/* --- Setting up and tearing down --- */

static void look_for_obstacles(struct bench_case *c) {
    const struct variant *variant = c->variant;
    const char *obstacle = variant->obstacle ? variant->obstacle(c) : NULL;
    if (!obstacle && !variant->launch && !c->benchmark->launch && !case_kernel(c)) {
        obstacle = "has no kernel for this type";
    }
    obstacle = obstacle ? obstacle : obstacle_to_threads(c);
    if (obstacle) {
        case_stop(c, SKIPPED, "%s", obstacle);
    } else if (!c->device.is_host && c->device.kind == KIND_HOST) {
        /* The probe fell back to the host, where a kernel would crash on a device's address. */
        const struct proof probed = {.recorded = 1, .initial_device = 1};
        c->stop.device = c->device;
        result_judge(&c->stop, &probed, &(struct check){.error = NAN});
    }
}

/* tear_down must follow if this returns true, even if the benchmark has stopped the case. */
static bool set_up(struct bench_case *c) {
    missing_kernel_error(); /* an earlier error is not this case's */
    if (!case_has_stopped(c)) {
        look_for_obstacles(c);
    }
    if (ranks_have_stopped(c)) {
        return false;
    }
    if (c->variant->may_sleep) {
        cuda_stop_polling(c->device.context);
    } else if (c->timings > 0 && !c->benchmark->may_sleep) {
        cuda_poll_while_waiting(c->device.context);
    }
    case_call(c, c->benchmark->set_up);
    if (!ranks_have_stopped(c)) {
        case_arrays_send(c);
    }
    c->launches = 0;
    /* A case with nothing to time opens its own device, which has no number here. */
    c->regions = (struct watched_regions){.meant = c->device.number,
                                          .any = c->variant->on_all_devices || c->timings == 0};
    return true;
}

static void tear_down(struct bench_case *c) {
    case_call(c, c->benchmark->tear_down);
    case_arrays_free(c);
}

/* --- Before and after samples --- */

/* Leaves the case ready for its first sample. Returns the seconds that the warm-up took. */
static double warm_up_and_poison(struct bench_case *c, const struct sampling *sampling) {
    proof_begin(&c->proof, c->device.number);
    c->idle_launches = 0; /* a trial's small launches show nothing of whole ones */
    const double seconds = sampling_warm_up(sampling, case_sample, c);
    proof_end(&c->proof, c->device.number);

    case_poison(c);
    proof_begin(&c->proof, c->device.number);
    quiet_idle_threads();
    return seconds;
}

static struct result judge_samples(struct bench_case *c, struct estimate seconds) {
    proof_end(&c->proof, c->device.number);
    return case_judge(c, seconds);
}

/* --- The control --- */

/* It asks for twice the room, since the case may not have touched all of its own memory yet. */
static bool control_fits(const struct bench_case *control) {
    const struct bytes_needed needed = control->benchmark->bytes_needed
                                           ? control->benchmark->bytes_needed(control)
                                           : (struct bytes_needed){0};
    return memory_fits(&control->device, 2 * needed.host, 2 * needed.device);
}

/* `planned` is the case as it was before its own set-up. False where it has no control, or one that
 * can't run beside it. */
static bool set_up_control(struct bench_case *c, const struct bench_case *planned, bool rival,
                           struct bench_case *control) {
    if (case_has_stopped(c) || case_is_on_ranks(c) || !cases_control_of(planned, rival, control)) {
        return false;
    }
    if (!control_fits(control)) {
        case_note(c, "timed alone, with no room for %s beside it", control->variant->name);
        return false;
    }
    control->data = case_new_data(control);
    if (set_up(control)) {
        trial_run(control);
        if (!case_has_stopped(control)) {
            return true;
        }
        tear_down(control);
    }
    free(control->data);
    return false;
}

/* The least of a few launches, or INFINITY unless they are right. */
static double try_control(const struct bench_case *planned, bool rival) {
    enum { TRIES = 5 };
    struct bench_case c = *planned, control;
    if (!set_up_control(&c, planned, rival, &control)) {
        return INFINITY;
    }
    struct sampling once = c.options->sampling;
    once.min_time = 0;
    warm_up_and_poison(&control, &once);
    double least = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        least = fmin(least, case_sample(&control));
    }
    const bool is_right = judge_samples(&control, (struct estimate){.samples = TRIES}).status == OK;
    tear_down(&control);
    free(control.data);
    return is_right && !case_has_stopped(&control) ? least : INFINITY;
}

/* The answer is kept, so that all variants of a case get the same control. A tie goes to the usual
 * one, since `compare` can use a control only where every launch had the same. */
static bool rival_is_faster(const struct bench_case *c) {
    static const double TIE = 0.98;
    static struct answer {
        char key[256];
        bool is_faster;
        struct answer *next;
    } *answers;
    if (!benchmark_control(c->benchmark, c->variant, true)) {
        return false;
    }
    struct answer own = {.next = answers};
    append(own.key, sizeof own.key, "%d %d %s %s", c->device.number, c->type, c->size.text.text,
           c->params);
    for (const struct answer *earlier = answers; earlier; earlier = earlier->next) {
        if (strcmp(earlier->key, own.key) == 0) {
            return earlier->is_faster;
        }
    }
    const double rivals = try_control(c, true);
    own.is_faster = isfinite(rivals) && rivals < TIE * try_control(c, false);
    *(answers = allocate(1, sizeof *answers)) = own;
    return own.is_faster;
}

static double work_of(const struct bench_case *c) {
    const struct metric *metric = case_metrics(c);
    while (metric->name && (metric->kind == METRIC_READING || metric->timing != c->timing)) {
        metric++;
    }
    return metric->work ? metric->work(c) : 1;
}

/* If both are ok, the case's outcome gets the control's time, and its share of that speed. */
static void judge_control(const struct bench_case *c, struct bench_case *control,
                          const struct turns *turns, struct result *outcome) {
    const struct result judged =
        judge_samples(control, (struct estimate){.samples = turns->control_launches});
    const struct result *result = case_has_stopped(control) ? &control->stop : &judged;
    if (outcome->status != OK) {
        return;
    }
    if (result->status != OK) {
        append(outcome->note, sizeof outcome->note, "no share, since %s beside it was %s: %s",
               control->variant->name, status_name(result->status), result->note);
        return;
    }
    struct circumstances *seen = &outcome->circumstances;
    append(seen->control, sizeof seen->control, "%s", control->variant->name);
    seen->control_seconds = turns->control_seconds;
    if (case_metrics(control) == case_metrics(c)) {
        seen->share = turns->ratio * work_of(c) / work_of(control);
    }
}

/* --- Timing by the host's clock --- */

/* This timing's part of the time that is left. */
static struct sampling timing_sampling(const struct bench_case *c, double start) {
    struct sampling sampling = c->options->sampling;
    sampling.warm = c->timing > 0 && !c->benchmark->separate_timings;
    sampling.time_limit -= ranks_largest(c, clock_now() - start);
    sampling.time_limit *= (sampling.warm ? 1.0 : 2.0) / trial_fewest_launches(c, c->timing);
    return sampling;
}

/* `control` may be NULL. */
static struct result take_timing(struct bench_case *c, struct bench_case *control,
                                 struct sampling sampling) {
    if (control) {
        struct sampling brief = sampling;
        brief.min_time /= LONG_TURNS; /* the case's own warm-up raises the clocks */
        control->timing = (int)fmin(c->timing, control->timings - 1);
        warm_up_and_poison(control, &brief);
    }
    sampling.time_limit -= warm_up_and_poison(c, &sampling);
    sampling.warm = true;

    const bool unbound = c->options->no_bind || c->variant->unbound || c->device.kind != KIND_GPU;
    const int cpu = unbound ? NOT_BOUND : affinity_bind(c->device.gpu.pci);
    struct turns turns = {0};
    const struct estimate seconds = control ? sample_in_turns(&sampling, c, control, &turns)
                                            : sample_seconds(&sampling, case_sample, c);
    affinity_release();
    const struct gpu_state state = nvml_state(c->device.gpu.uuid);

    struct result outcome = judge_samples(c, seconds);
    outcome.circumstances =
        (struct circumstances){.bound = cpu != NOT_BOUND, .cpu = cpu, .gpu = state};
    if (control) {
        judge_control(c, control, &turns, &outcome);
    }
    return outcome;
}

static void take_timings(struct bench_case *c, const struct bench_case *planned) {
    nvml_state(c->device.gpu.uuid); /* starting NVML later would let the clocks settle */
    double start = clock_now();
    trial_run(c);

    start -= clock_now();
    const bool rival = !case_has_stopped(c) && rival_is_faster(planned);
    struct bench_case storage,
        *control = set_up_control(c, planned, rival, &storage) ? &storage : NULL;
    start += clock_now(); /* the case does not pay for its control's set-up */

    for (c->timing = 0; c->timing < c->timings && !case_has_stopped(c); c->timing++) {
        const struct result outcome = take_timing(c, control, timing_sampling(c, start));
        c->outcomes[c->timing] = outcome;
        if (outcome.status != OK && !c->benchmark->separate_timings && !case_has_stopped(c)) {
            c->stop = outcome;
        }
    }
    if (control) {
        tear_down(control);
        free(control->data);
    }
}

/* With nothing to time, a case is launched once, and the driver itself touches no device. */
static void take_readings(struct bench_case *c) {
    case_arrays_restore(c);
    case_poison(c);
    case_launch(c);
    if (!ranks_have_stopped(c)) {
        c->outcomes[0] = case_judge(c, (struct estimate){0});
    }
}

void case_measure(struct bench_case *c) {
    const struct bench_case planned = *c;
    if (!set_up(c)) {
        return;
    }
    if (!case_has_stopped(c) && c->timings > 0) {
        take_timings(c, &planned);
    } else if (!case_has_stopped(c)) {
        take_readings(c);
    }
    tear_down(c);
}

/* --- Timing by the GPU's clock --- */

/* A benchmark that has a device_us of its own keeps it. */
static bool wants_device_time(const struct bench_case *c) {
    const struct metric *metrics[MOST_METRICS];
    const size_t count = benchmark_metrics(c->benchmark, metrics);
    return metrics[count - 1] == &device_time_metric && !c->options->no_device_time &&
           !c->benchmark->report && !case_has_stopped(c) && c->outcomes[0].status == OK;
}

static bool start_tracing(const struct bench_case *c) {
    static bool said;
    const char *problem = c->device.context ? cupti_start() : NULL;
    if (problem && !said && (!c->processes->reports || c->processes->reports())) {
        say("there is no device_us, since CUPTI did not start: %s. It comes with the CUDA Toolkit, "
            "which CUDA_HOME names.",
            problem);
        said = true;
    }
    return ranks_largest(c, problem || !c->device.context) == 0;
}

/* The number of samples follows from a launch's time on the host, on which all ranks agree. */
static struct sampling traced_sampling(const struct bench_case *c) {
    enum { FEWEST_SAMPLES = 3, MOST_SAMPLES = 25 }; /* the device's clock has little noise */
    struct sampling sampling = c->options->sampling;
    const double seconds = c->outcomes[0].estimate.median;
    const double wanted = fmin(fmax(sampling.min_time / seconds, FEWEST_SAMPLES), MOST_SAMPLES);
    if (!sampling.repeat) {
        sampling.repeat = (int)fmax(fmin(wanted, sampling.time_limit / 2 / seconds), 1);
    }
    sampling.warm = seconds > sampling.min_time;
    return sampling;
}

struct tracing {
    struct bench_case *c;
    bool incomplete, idle; /* in some launch: a record was lost, or there was no kernel */
    struct kernel_resources resources;
};

static double traced_sample(void *context) {
    struct tracing *tracing = context;
    struct bench_case *c = tracing->c;
    if (case_has_stopped(c)) {
        return STOPPED_SECONDS;
    }
    case_prepare(c);
    cupti_collect(c->device.context); /* drops what the untimed steps launched */
    case_launch(c);
    const struct kernel_trace trace = cupti_collect(c->device.context);
    const double seconds = ranks_largest(c, trace.seconds);
    tracing->incomplete |= !trace.complete;
    tracing->idle |= seconds == 0;
    tracing->resources = trace.longest;
    return seconds;
}

static struct result take_traced_timing(struct bench_case *c, struct sampling sampling) {
    warm_up_and_poison(c, &sampling);
    sampling.warm = true;
    struct tracing tracing = {c};
    const struct estimate seconds = sample_seconds(&sampling, traced_sample, &tracing);
    const struct gpu_state state = nvml_state(c->device.gpu.uuid);

    struct result result = judge_samples(c, seconds);
    result.circumstances = (struct circumstances){.gpu = state, .kernel = tracing.resources};
    if (ranks_largest(c, tracing.incomplete) > 0 && result.status == OK) {
        result_set(&result, SKIPPED, "CUPTI lost the records of some kernels");
    } else if (tracing.idle && result.status == OK) { /* they ran in another process */
        result.status = UNJUDGED;
    }
    return result;
}

void case_time_on_device(struct bench_case *c) {
    if (!wants_device_time(c) || ranks_largest(c, c->timed_a_kernel) == 0 || !start_tracing(c)) {
        return;
    }
    struct bench_case again = *c;
    again.timing = 0;
    again.data = case_new_data(c);
    struct result result = {0};
    if (set_up(&again)) {
        if (!case_has_stopped(&again)) {
            result = take_traced_timing(&again, traced_sampling(c));
        }
        tear_down(&again);
    }
    c->device_time = case_has_stopped(&again) ? again.stop : result;
    free(again.data);
}
