// sweep-cpp: a 5-point sweep over an n x n grid. To measure your own kernel, replace the loops
// of the variants, and make set_up and bytes fit them.
#include <offbench.h>

// The arrays of the case under way. The grid has a border, so it is n + 2 wide.
static struct {
    double *grid, *result, *expected;
} arrays;

template <typename Real> static Real mean_around(const Real *at, int64_t width) {
    return Real(0.2) * (at[-width] + at[-1] + at[0] + at[1] + at[width]);
}

// A variant does the work once. One thread records the proof of where that was.
static void rows(bench_case *c) {
    const int64_t n = c->size.n, width = n + 2;
    double *grid = arrays.grid, *result = arrays.result;
    auto *proof = &c->proof;
#pragma omp target teams distribute parallel for device(c->device.number)                          \
    map(to : grid[ : width * width]) map(from : result[ : n * n]) map(proof[ : 1])
    for (int64_t i = 0; i < n; i++) {
        if (i == 0) {
            RECORD_PROOF(proof);
        }
#if COMPILER_IS_GCC // there a thread is a warp, and only simd reaches its lanes
#pragma omp simd
#endif
        for (int64_t j = 0; j < n; j++) {
            result[i * n + j] = mean_around(&grid[(i + 1) * width + j + 1], width);
        }
    }
}

static void collapse(bench_case *c) {
    const int64_t n = c->size.n, width = n + 2;
    double *grid = arrays.grid, *result = arrays.result;
    auto *proof = &c->proof;
#pragma omp target teams distribute parallel for collapse(2) device(c->device.number)              \
    map(to : grid[ : width * width]) map(from : result[ : n * n]) map(proof[ : 1])
    for (int64_t i = 0; i < n; i++) {
        for (int64_t j = 0; j < n; j++) {
            if (i == 0 && j == 0) {
                RECORD_PROOF(proof);
            }
            result[i * n + j] = mean_around(&grid[(i + 1) * width + j + 1], width);
        }
    }
}

// The driver keeps these arrays on the device, so that a kernel's `map` copies nothing.
static void set_up(bench_case *c) {
    const int64_t n = c->size.n, width = n + 2;
    arrays.grid = static_cast<double *>(case_array(c, ARRAY_INPUT, width * width)); // random
    arrays.result = static_cast<double *>(case_array(c, ARRAY_OUTPUT, n * n));
    arrays.expected = static_cast<double *>(case_array(c, ARRAY_ON_HOST, n * n));
    for (int64_t k = 0; k < n * n; k++) {
        const double *at = &arrays.grid[(k / n + 1) * width + k % n + 1];
        arrays.expected[k] = (at[0] + at[-1] + at[1] + at[-width] + at[width]) / 5;
    }
}

static check compare(bench_case *c) {
    return check_close(F64, arrays.result, arrays.expected, c->size.n * c->size.n, 1e-12);
}

// The least that one launch must move. For operations, there is METRIC_GFLOPS.
static double bytes(const bench_case *c) {
    return 2.0 * sizeof(double) * c->size.n * c->size.n;
}

static const variant variants[] = {
    {.name = "rows", .summary = "a thread for each row", .launch = rows},
    {.name = "collapse",
     .summary = "a thread for each point",
     .launch = collapse,
     .reference = "mine"},
    // Beyond the template: the members that the manual names, in that release's order.
    {.name = "plain",
     .summary = "rows again",
     .on_host = false,
     .launch = rows,
     .reference = nullptr,
     .obstacle = obstacle_to_nowait,
     .control = "",
     .unbound = true},
    {},
};
static const metric metrics[] = {METRIC_GBPS(bytes), {}};

// C++ wants the members in the order of their declaration.
static const benchmark sweep = {
    .name = "sweep-cpp",
    .purpose = "A 5-point sweep over an n x n grid.",
    .default_sizes = "1024",
    .variants = variants,
    .metrics = metrics,
    .set_up = set_up,
    .check = compare,
};

int main(int argc, char **argv) {
    return offbench_main(&sweep, argc, argv);
}
