/* sweep-c: a 5-point sweep over an n x n grid. To measure your own kernel, replace the loops
 * of the variants, and make set_up and bytes fit them. */
#include <offbench.h>

/* The arrays of the case under way. The grid has a border, so it is n + 2 wide. */
static struct {
    double *grid, *result, *expected;
} arrays;

/* A variant does the work once. One thread records the proof of where that was. */
static void rows(struct bench_case *c) {
    const int64_t n = c->size.n, width = n + 2;
    double *grid = arrays.grid, *result = arrays.result;
    struct proof *proof = &c->proof;
#pragma omp target teams distribute parallel for device(c->device.number)                          \
    map(to : grid[ : width * width]) map(from : result[ : n * n]) map(proof[ : 1])
    for (int64_t i = 0; i < n; i++) {
        if (i == 0) {
            RECORD_PROOF(proof);
        }
#if COMPILER_IS_GCC /* there a thread is a warp, and only simd reaches its lanes */
#pragma omp simd
#endif
        for (int64_t j = 0; j < n; j++) {
            const double *at = &grid[(i + 1) * width + j + 1];
            result[i * n + j] = 0.2 * (at[-width] + at[-1] + at[0] + at[1] + at[width]);
        }
    }
}

static void collapse(struct bench_case *c) {
    const int64_t n = c->size.n, width = n + 2;
    double *grid = arrays.grid, *result = arrays.result;
    struct proof *proof = &c->proof;
#pragma omp target teams distribute parallel for collapse(2) device(c->device.number)              \
    map(to : grid[ : width * width]) map(from : result[ : n * n]) map(proof[ : 1])
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < n; j++) {
            if (i == 0 && j == 0) {
                RECORD_PROOF(proof);
            }
            const double *at = &grid[(i + 1) * width + j + 1];
            result[i * n + j] = 0.2 * (at[-width] + at[-1] + at[0] + at[1] + at[width]);
        }
    }
}

/* The driver keeps these arrays on the device, so that a kernel's `map` copies nothing. */
static void set_up(struct bench_case *c) {
    const int64_t n = c->size.n, width = n + 2;
    arrays.grid = case_array(c, ARRAY_INPUT, width * width); /* random */
    arrays.result = case_array(c, ARRAY_OUTPUT, n * n);
    arrays.expected = case_array(c, ARRAY_ON_HOST, n * n);
    for (int64_t k = 0; k < n * n; k++) {
        const double *at = &arrays.grid[(k / n + 1) * width + k % n + 1];
        arrays.expected[k] = (at[0] + at[-1] + at[1] + at[-width] + at[width]) / 5;
    }
}

static struct check check(struct bench_case *c) {
    return check_close(F64, arrays.result, arrays.expected, c->size.n * c->size.n, 1e-12);
}

/* The least that one launch must move. For operations, there is METRIC_GFLOPS. */
static double bytes(const struct bench_case *c) {
    return 2.0 * sizeof(double) * (double)c->size.n * (double)c->size.n;
}

/* From here on, it uses what that release's manual and benchmark.h offer beyond the template. */
static const char *needs_two_rows(const struct bench_case *c) {
    return c->size.n < 2 ? "needs two rows" : obstacle_to_nowait(c);
}

static struct bytes_needed bytes_needed(const struct bench_case *c) {
    return (struct bytes_needed){2 * bytes(c), bytes(c)};
}

static void prepare(struct bench_case *c) {
    if (!case_flag(c, "--tag")) {
        case_stop(c, WRONG, "the flag has lost its usual value");
    }
}

static const struct flag flags[] = {
    {"--tag", "A,B", "names the case", NULL, "a", FLAG_SWEPT, NULL},
    {0},
};

static const struct variant variants[] = {
    {.name = "rows", .summary = "a thread for each row", .launch = rows},
    {.name = "collapse",
     .summary = "a thread for each point",
     .launch = collapse,
     .reference = "mine"},
    {"plain",
     "every member by position",
     false,
     rows,
     NULL,
     {0},
     needs_two_rows,
     NULL,
     NULL,
     false,
     "",
     true},
    {0},
};
static const struct metric metrics[] = {METRIC_GBPS(bytes), {0}};

static const struct benchmark benchmark = {
    .name = "sweep-c",
    .purpose = "A 5-point sweep over an n x n grid.",
    .default_sizes = "1024",
    .variants = variants,
    .metrics = metrics,
    .set_up = set_up,
    .check = check,
    .bytes_needed = bytes_needed,
    .prepare = prepare,
    .flags = flags,
};

int main(int argc, char **argv) {
    return offbench_main(&benchmark, argc, argv);
}
