/* scan: a prefix sum. */
#include "bench/scan/kernel.h"
#include "common/application/application.h"
#include "common/device/resources.h"

enum { MOST_ON_STACK = 1 << 20, MOST_ON_GPU_HEAP = 4 << 20 }; /* bytes */

static struct work work(const struct bench_case *c) {
    const double bytes = (double)c->size.n * (double)element_size(c->type);
    return (struct work){bytes, bytes, (double)c->size.n};
}

static void make(struct bench_case *c, struct problem *problem) {
    const int64_t n = c->size.n;
    void *x = problem_input(problem, 0, n, element_size(c->type));
    void *expected = problem_expect(problem, n);
    fill_whole(c->type, x, n, c->seed, exact_bits(c->type, n));
    fill_nan(c->type, expected, n); /* many threads touch its pages sooner than one */
    int64_t sum = 0;
    for (int64_t i = 0; i < n; i++) {
        sum += (int64_t)element_get(c->type, x, i);
        element_set(c->type, expected, i, (double)sum);
    }
}

static void launch(struct bench_case *c) {
    const struct application_case *own = c->data;
    CALL_KERNEL(SCAN_KERNEL, c, part_of(own->part, c->size.n), own->problem->inputs[0],
                own->output);
}

#define STANDARD_KERNEL(name, type)                                                                \
    void name(int64_t n, const type *x, type *totals, type *sums, WHERE_TO_RUN)

static void launch_standard(struct bench_case *c) {
    const struct application_case *own = c->data;
    void *totals = device_workspace(c->device.number, MOST_CHUNKS * sizeof(double));
    CALL_KERNEL(STANDARD_KERNEL, c, part_of(own->part, c->size.n), own->problem->inputs[0], totals,
                own->output);
}

/* Both compilers keep a copy of the whole array while they scan it. */
static const char *obstacle_to_directive(const struct bench_case *c) {
    const double bytes = work(c).input_bytes;
    const bool on_llvm_cpu = COMPILER_IS_CLANG && is_cpu(&c->device);
    if (on_llvm_cpu && c->size.n == 1) {
        return "Clang's scan directive crashes on a single element";
    }
    if (on_llvm_cpu && bytes > MOST_ON_STACK) {
        return "Clang's scan directive copies the array to a thread's stack, which it would "
               "overrun";
    }
    return COMPILER_IS_GCC && c->device.kind == KIND_GPU && bytes > MOST_ON_GPU_HEAP
               ? "GCC's scan directive copies the array to the GPU's heap, which has only 8 MiB"
               : NULL;
}

DECLARE_BOTH_TYPES(SCAN_KERNEL, scan_host)
DECLARE_BOTH_TYPES(SCAN_KERNEL, scan_plain)
DECLARE_BOTH_TYPES(STANDARD_KERNEL, scan_standard)
DECLARE_BOTH_TYPES(SCAN_KERNEL, scan_tuned)

static const struct variant variants[] = {
    {"host", "two parallel loops over chunks", .on_host = true, .kernels = KERNELS(scan_host)},
    {"plain", "the scan directive, which has one team at most", .kernels = KERNELS(scan_plain),
     .obstacle = obstacle_to_directive},
    {"standard", "sums the chunks, then scans each from its offset", .launch = launch_standard,
     .kernels = KERNELS(scan_standard)},
    {"tuned", "warps scan in inline PTX; under Clang, in one pass", PTX_KERNELS(scan_tuned)},
    {"cuda", "one block in CUDA", IN_CUDA},
    {"cub", "CUB: the mark for the others", IN_CUDA, .library = true},
    {0},
};

static const struct application scan = {
    {.name = "scan",
     .purpose = "Times and checks a prefix sum, beside CUB.",
     .default_sizes = "134217728",
     .default_cpu_sizes = "8388608",
     .size_help = "elements (default: 134217728; 8388608 on a CPU)",
     .variants = variants,
     .metrics = bandwidth_metrics,
     .control = "cub"},
    work,
    make,
    launch,
};

int main(int argc, char **argv) {
    return application_main(&scan, argc, argv);
}
