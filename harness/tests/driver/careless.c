/* A benchmark whose kernels and check share a file, and most of whose variants are wrong. */
#include "common/offbench.h"

static double *x, *y, *z, *expected;

static void set_up(struct bench_case *c) {
    x = case_array(c, ARRAY_INPUT, c->size.n);
    y = case_array(c, ARRAY_OUTPUT, c->size.n);
    z = case_array(c, ARRAY_UPDATED, c->size.n);
    expected = case_array(c, ARRAY_ON_HOST, c->size.n);
    for (int64_t i = 0; i < c->size.n; i++) {
        z[i] = x[i];
        expected[i] = 2 * x[i];
    }
#ifdef __FAST_MATH__
    case_note(c, "fast math reached the kernel");
#endif
}

static void double_some(int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        y[i] = 2 * x[i];
    }
}

static void right(struct bench_case *c) {
    double_some(c->size.n);
    RECORD_PROOF(&c->proof);
}

static void in_place(struct bench_case *c) {
    for (int64_t i = 0; i < c->size.n; i++) {
        y[i] = z[i] += x[i];
    }
    RECORD_PROOF(&c->proof);
}

static void all_nan(struct bench_case *c) {
    fill_nan(F64, y, c->size.n);
    RECORD_PROOF(&c->proof);
}

static void one_short(struct bench_case *c) {
    double_some(c->size.n - 1);
    RECORD_PROOF(&c->proof);
}

static void off(struct bench_case *c) {
    right(c);
    y[7] += 1e-9;
}

static void only_at_first(struct bench_case *c) {
    static int launches;
    double_some(launches++ ? 0 : c->size.n);
    RECORD_PROOF(&c->proof);
}

static void silent(struct bench_case *c) {
    double_some(c->size.n);
}

static struct check check(struct bench_case *c) {
    return check_close(c->type, y, expected, c->size.n, 1e-12);
}

static double bytes(const struct bench_case *c) {
    return 16 * (double)c->size.n;
}

static const struct variant variants[] = {
    {"right", "y = 2 x", .launch = right, .reference = "the right one"},
    {"apart", "declines the control", .launch = right, .control = ""},
    {"in-place", "through z += x", .launch = in_place},
    {"all-nan", "writes NaN", .launch = all_nan},
    {"short", "leaves the last element", .launch = one_short},
    {"off", "has a small error", .launch = off},
    {"only-at-first", "works in the warm-up alone", .launch = only_at_first},
    {"silent", "records no proof", .launch = silent},
    {0},
};

static const struct metric metrics[] = {METRIC_GBPS(bytes), {0}};

int main(int argc, char **argv) {
    static const struct benchmark careless = {
        "careless",         "Is wrong in many ways.", "1000",         .variants = variants,
        .metrics = metrics, .set_up = set_up,         .check = check, .control = "right"};
    return offbench_main(&careless, argc, argv);
}
