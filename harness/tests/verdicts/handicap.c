/* Linked into a build, this makes every variant but the references do a tenth more. builds.sh says
 * how. The controls are left alone, as a worse compiler would leave them. */
#include <math.h>

#include "common/driver/cases.h"
#include "common/driver/launch.h"
#include "common/driver/measure.h"

/* The linker's --wrap sends calls of a function to the first, and the second to the function. */
#define WRAPS(function)                                                                            \
    __typeof__(function) wrapped_##function __asm__("__wrap_" #function),                          \
        real_##function __asm__("__real_" #function)

static const double EXTRA = 0.1;

#ifdef LARGER_PROBLEM
/* A longer K, array or copy, under the name and the declared work of the true size. */
WRAPS(case_measure);
WRAPS(case_time_on_device);
WRAPS(cases_control_of);

static struct size true_size;

static void run_larger(__typeof__(case_measure) *step, struct bench_case *c) {
    true_size = c->size;
    int64_t *side = c->size.k ? &c->size.k : &c->size.n;
    if (!c->variant->reference) {
        *side += llround(EXTRA * (double)*side);
    }
    step(c);
    c->size = true_size;
}

void wrapped_case_measure(struct bench_case *c) {
    run_larger(real_case_measure, c);
}

void wrapped_case_time_on_device(struct bench_case *c) {
    run_larger(real_case_time_on_device, c);
}

bool wrapped_cases_control_of(const struct bench_case *c, bool rival, struct bench_case *control) {
    const bool found = real_cases_control_of(c, rival, control);
    control->size = true_size;
    return found;
}

#else
/* A busy loop after each launch: on the host where that times it, and on the GPU under CUPTI. */
WRAPS(case_sample);
WRAPS(case_launch);
WRAPS(cupti_collect);

static const double EMPTY_KERNEL_SECONDS = 1.2e-6;
static const char PTX[] = ".version 6.0\n"
                          ".target sm_50\n"
                          ".address_size 64\n"
                          ".visible .entry spin(.param .u64 nanoseconds) {\n"
                          "    .reg .u64 now, end;\n"
                          "    .reg .pred early;\n"
                          "    ld.param.u64 end, [nanoseconds];\n"
                          "    mov.u64 now, %globaltimer;\n"
                          "    add.u64 end, end, now;\n"
                          "again:\n"
                          "    mov.u64 now, %globaltimer;\n"
                          "    setp.lt.u64 early, now, end;\n"
                          "    @early bra again;\n"
                          "}\n";

static struct kernel_trace before_spin;

double wrapped_case_sample(void *bench_case) {
    const struct bench_case *c = bench_case;
    const double seconds = real_case_sample(bench_case), start = clock_now();
    if (c->variant->reference || seconds == STOPPED_SECONDS) {
        return seconds;
    }
    double spent = 0;
    while (spent < EXTRA * seconds) {
        spent = clock_now() - start;
    }
    return seconds + spent;
}

static void spin_on_gpu(double seconds) {
    static void *module, *function;
    int (*load)(void **, const void *) = cuda_symbol("cuModuleLoadData");
    int (*find)(void **, void *, const char *) = cuda_symbol("cuModuleGetFunction");
    int (*launch)(void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                  void *, void **, void **) = cuda_symbol("cuLaunchKernel");
    if (!module) {
        cuda_require(load(&module, PTX), "loading the busy loop");
        cuda_require(find(&function, module, "spin"), "finding the busy loop");
    }
    uint64_t nanoseconds = (uint64_t)(1e9 * fmax(seconds - EMPTY_KERNEL_SECONDS, 0));
    cuda_require(launch(function, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){&nanoseconds}, NULL),
                 "launching the busy loop");
    cuda_require(cuda_driver()->CtxSynchronize(), "waiting for the busy loop");
}

/* Only the traced samples call this from outside its own file. */
double wrapped_case_launch(struct bench_case *c) {
    const double seconds = real_case_launch(c);
    before_spin = real_cupti_collect(c->device.context);
    if (!c->variant->reference && before_spin.seconds > 0) {
        cuda_enter(c->device.context);
        spin_on_gpu(EXTRA * before_spin.seconds);
        cuda_leave();
    }
    return seconds;
}

struct kernel_trace wrapped_cupti_collect(cuda_context context) {
    struct kernel_trace trace = real_cupti_collect(context);
    trace.seconds += before_spin.seconds;
    trace.longest = before_spin.longest;
    before_spin.seconds = 0;
    return trace;
}
#endif
