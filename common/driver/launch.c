#include "common/driver/launch.h"

#include "common/driver/arrays.h"
#include "common/driver/driver.h"

static const char *missing_error;
static bool driver_asks;

void kernel_is_missing(const char *error) {
    if (!driver_asks) {
        fail(EXIT_FAILED, "a kernel that this needs did not build: %s", error);
    }
    __atomic_store_n(&missing_error, error, __ATOMIC_RELAXED); /* each device may have a thread */
}

const char *missing_kernel_error(void) {
    const char *error = missing_error;
    missing_error = NULL;
    driver_asks = true;
    return error;
}

bool case_stop_if_kernel_missing(struct bench_case *c) {
    const char *error = missing_kernel_error();
    if (error) {
        case_stop(c, BUILD_FAILED, "%s", error);
    }
    return error != NULL;
}

bool case_stop_if_input_changed(struct bench_case *c) {
    int number = case_arrays_changed_input(c);
    if (number) {
        case_prepare(c);
        number = case_arrays_changed_input(c);
    }
    if (number) {
        case_stop(c, WRONG,
                  "the kernel changed array %d, an ARRAY_INPUT, so each launch would have other "
                  "work. Make it ARRAY_UPDATED or ARRAY_SCRATCH",
                  number);
    }
    return number;
}

void case_call(struct bench_case *c, void (*step)(struct bench_case *)) {
    if (step) {
        step(c);
        case_stop_if_kernel_missing(c);
    }
}

void case_poison(struct bench_case *c) {
    case_arrays_poison(c);
    case_call(c, c->benchmark->poison);
}

void case_prepare(struct bench_case *c) {
    case_arrays_restore(c);
    case_call(c, c->benchmark->prepare);
}

/* The wait for what a launch left running on the GPU, as a library's call does. Launches that have
 * shown that they leave nothing are not asked again, so that no call comes between short ones. A
 * case with nothing to time is left alone, since it may have shut its device down. */
static double seconds_left_running(struct bench_case *c) {
    enum { ENOUGH_IDLE_LAUNCHES = 3 };
    if (!c->device.context || c->timings == 0 || c->idle_launches >= ENOUGH_IDLE_LAUNCHES) {
        return 0;
    }
    const double wait = cuda_seconds_until_idle(c->device.context);
    c->idle_launches = wait > 0 ? 0 : c->idle_launches + 1;
    return wait;
}

double case_launch(struct bench_case *c) {
    typedef void launcher(struct bench_case *);
    launcher *launch = c->variant->launch ? c->variant->launch : c->benchmark->launch;
    launch = launch ? launch : (launcher *)case_kernel(c);
    if (c->processes->barrier) {
        c->processes->barrier();
    }
    c->seconds = 0;
    regions_watch(&c->regions);
    double start = 0;
#pragma omp taskgroup /* its end waits for any `nowait` region that the launch left running */
    {
        start = clock_now();
        launch(c);
    }
    double elapsed = clock_now() - start;
    elapsed += seconds_left_running(c);
    regions_watch(NULL);
    const bool failed =
        case_stop_if_kernel_missing(c) || (c->launches++ == 0 && case_stop_if_input_changed(c));
    const double own = c->seconds > 0 ? c->seconds : elapsed;
    const double seconds = ranks_largest(c, failed ? STOPPED_SECONDS : own);
    if (seconds == STOPPED_SECONDS) {
        ranks_have_stopped(c);
    }
    return seconds;
}

double case_sample(void *bench_case) {
    struct bench_case *c = bench_case;
    if (case_has_stopped(c)) {
        return STOPPED_SECONDS;
    }
    case_prepare(c);
    return case_launch(c);
}

double ranks_largest(const struct bench_case *c, double value) {
    return c->processes->largest ? c->processes->largest(value) : value;
}

bool ranks_have_stopped(struct bench_case *c) {
    if (case_is_on_ranks(c)) {
        c->processes->worst(&c->stop, case_has_stopped(c));
    }
    return case_has_stopped(c);
}

bool case_is_on_ranks(const struct bench_case *c) {
    return c->processes->worst != NULL;
}
