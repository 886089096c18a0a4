#include "bench/overhead/first_use.h"

#include "bench/overhead/constructs.h"
#include "common/driver/child.h"
#include "common/driver/judge.h"

enum { COMPUTE_MODE = 20 };  /* a CUdevice_attribute, whose value is 0 on a GPU that is shared */
enum { START_SECONDS = 60 }; /* a copy is killed after this and the time limit */

/* What a copy is asked, and what it finds. */
struct first_use {
    int device;
    double before_main, whole;
    struct proof proof;
    int64_t turns;
};

static struct first_use latest;

/* LLVM 19 opens its devices before main. So the clock starts before any library does. */
static double loaded_at;

static void note_loading(void) {
    loaded_at = clock_now();
}

RUN_BEFORE_LIBRARIES(note_loading);

void first_use_serve(void) {
    const double at_main = clock_now();
    struct first_use *record = child_record();
    if (record) {
        struct regions regions = {0};
        struct bench_case c = {.device.number = record->device, .data = &regions};
        run_target(&c);
        *record = (struct first_use){record->device, at_main - loaded_at, clock_now() - loaded_at,
                                     c.proof, regions.turns};
        exit(EXIT_OK);
    }
}

void run_first_use(struct bench_case *c) {
    latest = (struct first_use){.device = c->device.number};
    const struct ending ending =
        child_run(&latest, sizeof latest, START_SECONDS + c->options->sampling.time_limit);
    struct result result = {.device = c->device};
    const struct check check = {.passed = latest.turns == 1,
                                .note = "the first kernel's result did not come back"};
    result_judge(&result, &latest.proof, &check);
    if (!ending.clean) {
        case_stop(c, ending.timed_out ? TIMEOUT : CRASHED,
                  "a second process failed to use device %s (%s)", c->device.label,
                  child_last_words(&ending));
    } else if (result.status != OK) {
        c->stop = result;
    }
    latest.proof.recorded += c->proof.recorded;
    c->proof = latest.proof;
    c->seconds = latest.whole;
}

/* Each copy has been judged already. */
struct check first_use_check(struct bench_case *c) {
    case_note(c, "%.0f%% of it before main", 100 * latest.before_main / latest.whole);
    return (struct check){.passed = latest.turns == 1};
}

const char *first_use_obstacle(const struct bench_case *c) {
    const struct device *device = &c->device;
    int (*current)(int *handle) = device->context ? cuda_symbol("cuCtxGetDevice") : NULL;
    int handle = 0, mode = 0;
    if (current) {
        cuda_enter(device->context);
        if (current(&handle) == CUDA_OK) {
            cuda_driver()->DeviceGetAttribute(&mode, COMPUTE_MODE, handle);
        }
        cuda_leave();
    }
    return mode ? "needs a second process, but the GPU's compute mode allows one" : NULL;
}
