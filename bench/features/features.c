/* features: what each feature of the language costs, beside a twin that does without it.
 *
 * A file in variants/ has the serial loop, one or two kernels with a feature, and their twin. Each
 * reads x and writes all or a part of y. A case times its feature, and then the twin. */
#include <inttypes.h>

#include "common/base/integers.h"
#include "common/base/real.h"
#include "common/driver/isolated.h"
#include "common/offbench.h"

enum { FEATURE, TWIN };
enum { SPARE = 4, LARGEST = 1 << 30 }; /* elements: past the end of y, and for 32-bit counters */

static const double TOLERANCE = 1e-10; /* a sum of all n elements needs it */

typedef void serial_loop(int64_t n, const real *x, real *y);
typedef void kernel(int64_t n, const real *x, real *y, int device, int teams, int threads,
                    struct proof *proof);
typedef void setting(int is_wanted, int device);

struct feature {
    kernel *kernels[MOST_TIMINGS];
    serial_loop *serial;
    setting *setting; /* what the feature's kernel runs in, and its twin without; or NULL */
};

struct arrays {
    real *x, *y, *expected;
    bool has_tried_twin, twin_is_right;
};

/* Each has its variant's name, its kernel, its file, and its summary. */
// clang-format off
#define EACH_FEATURE(F) \
    F("serial-code", serial_code, serial_code, "a call between teams and parallel") \
    F("shared-local", shared_local, shared_local, "a team's local array, shared with a parallel") \
    F("nested-parallel", nested_parallel, nested_parallel, "a parallel inside another") \
    F("collapse2-int32", collapse2_int32, collapse2, "collapse(2), with 32-bit counters") \
    F("collapse2-int64", collapse2_int64, collapse2, "collapse(2), with 64-bit counters") \
    F("collapse3-int32", collapse3_int32, collapse3, "collapse(3), with 32-bit counters") \
    F("collapse3-int64", collapse3_int64, collapse3, "collapse(3), with 64-bit counters") \
    F("collapse4-int32", collapse4_int32, collapse4, "collapse(4), with 32-bit counters") \
    F("collapse4-int64", collapse4_int64, collapse4, "collapse(4), with 64-bit counters") \
    F("collapse5-int32", collapse5_int32, collapse5, "collapse(5), with 32-bit counters") \
    F("collapse5-int64", collapse5_int64, collapse5, "collapse(5), with 64-bit counters") \
    F("triangular", triangular, triangular, "collapse of a triangular nest") \
    F("schedule-static", schedule_static, schedule_static, "schedule(static)") \
    F("schedule-dynamic", schedule_dynamic, schedule_dynamic, "schedule(dynamic)") \
    F("other-file", other_file, other_file, "a call of a function in another file") \
    F("static-library", static_library, static_library, "a call into a static library") \
    F("function-pointer", function_pointer, function_pointer, "a call through a pointer") \
    F("struct-by-hand", struct_by_hand, struct_by_hand, "a struct with pointers, mapped by hand") \
    F("struct-mapper", struct_mapper, struct_mapper, "a struct with pointers, through a mapper") \
    F("array-by-hand", array_by_hand, array_by_hand, "an array of those, mapped by hand") \
    F("array-mapper", array_mapper, array_mapper, "an array of those, through a mapper") \
    F("large-firstprivate", large_firstprivate, large_firstprivate, "firstprivate of 2 KiB") \
    F("strided-update", strided_update, strided_update, "target update with a stride") \
    F("many-arrays", many_arrays, many_arrays, "a kernel among 10,000 mapped arrays", TYPED(many_arrays_setting)) \
    F("complex-numbers", complex_numbers, complex_numbers, "a complex product and quotient") \
    F("math-exp", math_exp, math_exp, "exp") \
    F("math-sin", math_sin, math_sin, "sin") \
    F("math-pow", math_pow, math_pow, "pow") \
    F("atomic-add", atomic_add, atomic_add, "atomic addition") \
    F("atomic-capture", atomic_capture, atomic_capture, "atomic capture") \
    F("atomic-compare", atomic_compare, atomic_compare, "atomic compare") \
    F("several-reductions", several_reductions, several_reductions, "four reductions in one loop")
// clang-format on

#define DECLARE(name, own, file, ...)                                                              \
    kernel TYPED(own), TYPED(file##_twin);                                                         \
    serial_loop TYPED(file##_serial);
EACH_FEATURE(DECLARE)
setting TYPED(many_arrays_setting);

#define VARIANT(name, own, file, summary, ...)                                                     \
    {name, summary,                                                                                \
     .detail = &(const struct feature){                                                            \
         {TYPED(own), TYPED(file##_twin)}, TYPED(file##_serial), __VA_ARGS__}},
static const struct variant variants[] = {EACH_FEATURE(VARIANT){0}};

static const struct feature *feature_of(const struct bench_case *c) {
    return c->variant->detail;
}

static bool plan(struct bench_case *c) {
    if (c->size.n > LARGEST) {
        fail(EXIT_USAGE, "--size was given %" PRId64 ", but takes at most %d.", c->size.n, LARGEST);
    }
    return true;
}

static struct bytes_needed bytes_needed(const struct bench_case *c) {
    const double array = (double)(c->size.n + SPARE) * sizeof(real);
    return (struct bytes_needed){3 * array, 2 * array};
}

static void set_up(struct bench_case *c) {
    struct arrays *own = c->data;
    const int64_t count = c->size.n + SPARE;
    own->x = case_array(c, ARRAY_INPUT, c->size.n);
    own->y = case_array(c, ARRAY_SCRATCH, count);
    own->expected = case_array(c, ARRAY_ON_HOST, count);
    fill_nan(c->type, own->expected, count);
    feature_of(c)->serial(c->size.n, own->x, own->expected);
}

static void set_setting(const struct bench_case *c, bool is_wanted) {
    if (feature_of(c)->setting) {
        feature_of(c)->setting(is_wanted, c->device.number);
    }
}

static void launch_kernel(const struct bench_case *c, int which, struct proof *proof) {
    const struct arrays *own = c->data;
    feature_of(c)->kernels[which](c->size.n, own->x, own->y, c->device.number, 0, 0, proof);
}

static void launch(struct bench_case *c) {
    launch_kernel(c, c->timing, &c->proof);
}

/* What the serial loop leaves alone must still have its poison. */
static struct check check(struct bench_case *c) {
    const struct arrays *own = c->data;
    const int64_t count = c->size.n + SPARE;
    /* An emulated device can follow a pointer that was never attached, to the host's copy. */
    const int64_t last = smaller(c->size.n - 1, 2 * SPARE);
    const bool is_apart =
        c->device.kind == KIND_EMULATED && device_address(own->y, c->device.number) != own->y;
    int64_t wrong = is_apart && last >= SPARE && !isnan(own->y[last]);
    mapped_fetch(own->y, (size_t)count * sizeof(real), c->device.number);
    double worst = 0;
#pragma omp parallel for reduction(+ : wrong) reduction(max : worst)
    for (int64_t i = 0; i < count; i++) {
        const double error = fabs(own->y[i] - own->expected[i]) / (1 + fabs(own->expected[i]));
        wrong += isnan(own->expected[i]) ? !isnan(own->y[i]) : !(error <= TOLERANCE);
        worst = error > worst ? error : worst;
    }
    struct check check = {wrong == 0, worst};
    if (wrong) {
        append(check.note, sizeof check.note, "%s%" PRId64 " results differ from the serial loop's",
               c->timing == TWIN    ? "in the twin, "
               : own->twin_is_right ? UNSUPPORTED " "
                                    : "",
               wrong);
    }
    return check;
}

/* The twin runs once before the feature. If it is right, the device is sound, and a wrong result or
 * a crash shows what the compiler does not support. */
static void prepare(struct bench_case *c) {
    struct arrays *own = c->data;
    if (!own->has_tried_twin) {
        own->has_tried_twin = true;
        case_arrays_poison(c);
        launch_kernel(c, TWIN, &(struct proof){0});
        own->twin_is_right = check(c).passed;
    }
    set_setting(c, c->timing == FEATURE);
}

static bool explain_death(struct bench_case *c, const struct ending *ending) {
    const struct arrays *own = c->data;
    if (own->twin_is_right) {
        result_set(&c->stop, ending->timed_out ? TIMEOUT : CRASHED, UNSUPPORTED " %s",
                   child_last_words(ending));
    }
    return own->twin_is_right;
}

static void tear_down(struct bench_case *c) {
    set_setting(c, false);
}

/* The interval runs from the least to the greatest ratio that the two times' intervals allow. */
static struct estimate cost(const struct bench_case *c, struct result *row) {
    const struct result *twin = &c->outcomes[TWIN];
    if (twin->status != OK) {
        result_set(row, twin->status, "%s", twin->note);
    }
    const struct estimate own = row->estimate, other = twin->estimate;
    return (struct estimate){own.median / other.median, own.low / other.high, own.high / other.low,
                             own.samples};
}

static const struct metric metrics[] = {
    {"us", "us", METRIC_TIME, 1e-6},
    {"twin_us", "us", METRIC_TIME, 1e-6, .heading = "twin us", .timing = TWIN},
    {"cost", "x", METRIC_READING, .heading = "cost", .read = cost},
    {0},
};

static const struct benchmark features = {
    .name = "features",
    .purpose = "Times and checks each feature of OpenMP beside a twin that does the same work\n"
               "without it. The cost is the feature's time over the twin's.",
    .default_sizes = "4194304",
    .default_cpu_sizes = "65536",
    .size_help = "elements (default: 4194304; 65536 on a CPU)",
    .variants = variants,
    .metrics = metrics,
    .data_size = sizeof(struct arrays),
    .plan = plan,
    .bytes_needed = bytes_needed,
    .set_up = set_up,
    .prepare = prepare,
    .launch = launch,
    .check = check,
    .tear_down = tear_down,
    .explain_death = explain_death,
    .separate_timings = true,
    .shares_processes = true,
};

RUN_BEFORE_OFFLOAD_RUNTIME(child_prepare);

int main(int argc, char **argv) {
    return offbench_isolated_main(&features, argc, argv);
}
