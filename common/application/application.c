#include "common/application/application.h"

#include <string.h>

#include "common/application/output.h"

enum {
    FIRST_TRIAL = 1 << 20,      /* bytes or operations: a moment's work even for one GPU thread */
    WORKSPACE_BYTES = 64 << 20, /* more than the kernels and their libraries keep */
};

static const struct application *application_of(const struct bench_case *c) {
    return (const struct application *)c->benchmark;
}

static double bytes_moved(const struct bench_case *c) {
    const struct work work = ((const struct application_case *)c->data)->work;
    return work.input_bytes + work.output_bytes;
}

static double flops(const struct bench_case *c) {
    return ((const struct application_case *)c->data)->work.flops;
}

const struct metric bandwidth_metrics[] = {METRIC_GBPS(bytes_moved), {0}};
const struct metric arithmetic_metrics[] = {METRIC_GFLOPS(flops), {0}};

const char *obstacle_to_tuned(const struct bench_case *c) {
    if (!HAS_PTX_KERNELS) {
        return "needs config clang-nvptx or gcc-nvptx: here `standard` is the best";
    }
    return HAS_BARE_KERNELS && getenv("OMP_NUM_TEAMS")
               ? "needs a team for each piece of work, which OMP_NUM_TEAMS limits"
               : obstacle_unless_nvidia(c);
}

int case_choice(const struct bench_case *c, const char *flag, const char *const *choices) {
    for (int i = 0; choices[i]; i++) {
        if (strcmp(case_flag(c, flag), choices[i]) == 0) {
            return i;
        }
    }
    char known[128] = "";
    for (int i = 0; choices[i]; i++) {
        append_item(known, sizeof known, choices[i + 1] ? ", " : " or ", choices[i]);
    }
    fail(EXIT_USAGE, "%s was given '%s', but takes %s.", flag, case_flag(c, flag), known);
}

/* The host holds the inputs until they are sent, and the expected outputs with their errors. */
static struct bytes_needed bytes_needed(const struct bench_case *c) {
    const struct work work = application_of(c)->work(c);
    const double arrays = work.input_bytes + work.output_bytes;
    return (struct bytes_needed){arrays + work.output_bytes + OUTPUT_WINDOW_BYTES,
                                 arrays + (c->device.context ? WORKSPACE_BYTES : 0)};
}

static void set_up(struct bench_case *c) {
    struct application_case *own = c->data;
    const struct application *application = application_of(c);
    own->problem = problem_take(c, application->work(c), application->make);
    if (own->problem) {
        own->work = own->problem->work;
        c->least_seconds = least_seconds(c, own->work);
        own->output = output_new(own->problem);
        own->kernel = c->variant->in_cuda ? reference_kernel(c) : case_kernel(c);
        own->part = 1;
    }
}

static double shrink(struct bench_case *c, double scale) {
    struct application_case *own = c->data;
    const double part = FIRST_TRIAL * scale * scale * scale / fmax(bytes_moved(c), flops(c));
    return own->part = c->variant->reference ? 1 : fmin(part, 1);
}

static void launch(struct bench_case *c) {
    if (!c->variant->in_cuda) {
        application_of(c)->launch(c);
        return;
    }
    cuda_enter(c->device.context);
    application_of(c)->launch(c);
    reference_finish(c);
    cuda_leave();
    c->proof.recorded++; /* the check says where */
}

static void poison(struct bench_case *c) {
    const struct application_case *own = c->data;
    output_poison(own->problem, own->output);
}

static struct check check(struct bench_case *c) {
    struct application_case *own = c->data;
    if (c->variant->reference) {
        c->proof = driver_proof(own->output, &c->device);
    }
    const struct check check = output_check(own->problem, own->output);
    own->failed |= !check.passed;
    return check;
}

static void (*own_tear_down)(struct bench_case *c);

static void tear_down(struct bench_case *c) {
    struct application_case *own = c->data;
    if (own_tear_down) {
        own_tear_down(c);
    }
    if (own->problem) {
        omp_target_free(own->output, c->device.number);
        problem_leave(own->problem, own->failed);
    }
}

int application_main(const struct application *application, int argc, char **argv) {
    static struct application whole;
    whole = *application;
    struct benchmark *benchmark = &whole.benchmark;
    own_tear_down = benchmark->tear_down;
    benchmark->default_types = "f32,f64";
    benchmark->takes_geometry = true;
    benchmark->data_size = sizeof(struct application_case);
    benchmark->bytes_needed = bytes_needed;
    benchmark->set_up = set_up;
    benchmark->shrink = shrink;
    benchmark->launch = launch;
    benchmark->poison = poison;
    benchmark->check = check;
    benchmark->tear_down = tear_down;
    return offbench_main(benchmark, argc, argv);
}
