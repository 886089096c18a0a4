#include "common/driver/device_time.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/allocate.h"
#include "common/driver/measuring.h"

enum { FEWEST_SAMPLES = 3, MOST_SAMPLES = 25 }; /* the device's clock has little noise */

struct tracing {
    struct measuring m;
    bool incomplete, idle; /* in some launch: a record was lost, or there was no kernel */
    struct kernel_resources resources;
};

static double trace_launch(void *context) {
    struct tracing *tracing = context;
    if (case_has_stopped(tracing->m.c)) {
        return STOPPED_SECONDS;
    }
    measuring_prepare(&tracing->m);
    cupti_collect(tracing->m.c->device.context); /* what the untimed steps launched */
    measuring_launch(&tracing->m);
    const struct kernel_trace trace = cupti_collect(tracing->m.c->device.context);
    const double seconds = measuring_largest(&tracing->m, trace.seconds);
    tracing->incomplete |= !trace.complete;
    tracing->idle |= seconds == 0;
    tracing->resources = trace.longest;
    return seconds;
}

/* It goes by what a launch took on the host, on which all ranks agree. */
static struct sampling sampling_for(const struct bench_case *c) {
    struct sampling sampling = c->options->sampling;
    const double seconds = c->outcomes[0].estimate.median;
    const double wanted = fmin(fmax(sampling.min_time / seconds, FEWEST_SAMPLES), MOST_SAMPLES);
    if (!sampling.repeat) {
        sampling.repeat = (int)fmax(fmin(wanted, sampling.time_limit / 2 / seconds), 1);
    }
    sampling.warm = seconds > sampling.min_time;
    return sampling;
}

static struct result trace_case(struct bench_case *c, const struct processes *processes,
                                struct sampling sampling) {
    struct tracing tracing = {{c, processes}};
    measuring_warm_up(&tracing.m, &sampling);
    sampling.warm = true;
    measuring_before_samples(&tracing.m);
    const struct estimate seconds = sample_seconds(&sampling, trace_launch, &tracing);
    const struct gpu_state state = nvml_state(c->device.gpu.uuid);
    struct result result = measuring_after_samples(&tracing.m, seconds);
    result.circumstances = (struct circumstances){.gpu = state, .kernel = tracing.resources};
    if (measuring_largest(&tracing.m, tracing.incomplete) > 0 && result.status == OK) {
        result_set(&result, SKIPPED, "CUPTI lost the records of some kernels");
    } else if (tracing.idle && result.status == OK) { /* they ran in another process */
        result.status = UNJUDGED;
    }
    return result;
}

static bool can_trace(const struct measuring *m) {
    static bool said;
    const char *problem = m->c->device.context ? cupti_start() : NULL;
    if (problem && !said && (!m->processes->reports || m->processes->reports())) {
        say("there is no device_us, since CUPTI did not start: %s. It comes with the CUDA Toolkit, "
            "which CUDA_HOME names.",
            problem);
        said = true;
    }
    return measuring_largest(m, problem || !m->c->device.context) == 0;
}

/* A benchmark that has a device_us of its own keeps it. */
static bool is_wanted(const struct bench_case *c) {
    const struct metric *metrics[MOST_METRICS];
    const size_t count = program_metrics(c->options->program, metrics);
    return metrics[count - 1] == &device_time_metric && !c->options->no_device_time &&
           !c->benchmark->report && !case_has_stopped(c) && c->outcomes[0].status == OK;
}

void case_time_on_device(struct bench_case *c, const struct processes *processes) {
    const struct measuring first = {c, processes};
    if (!is_wanted(c) || measuring_largest(&first, c->timed_a_kernel) == 0 || !can_trace(&first)) {
        return;
    }
    struct bench_case again = *c;
    again.timing = 0;
    again.data = allocate(1, c->benchmark->data_size + 1);
    const struct measuring m = {&again, processes};
    struct result result = {0};
    if (measuring_begin(&m)) {
        if (!case_has_stopped(&again)) {
            result = trace_case(&again, processes, sampling_for(c));
        }
        measuring_end(&m);
    }
    c->device_time = case_has_stopped(&again) ? again.stop : result;
    free(again.data);
}
