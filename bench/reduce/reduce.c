/* reduce: a sum, an argmax, and a sum for each row. */
#include <inttypes.h>

#include "bench/reduce/kernel.h"
#include "common/application/application.h"

static enum reduction reduction_of(const struct bench_case *c) {
    static const char *const names[] = {[SUM] = "sum", [ARGMAX] = "argmax", [ROWS] = "rows", NULL};
    return (enum reduction)case_choice(c, "--operation", names);
}

static int64_t columns_of(const struct bench_case *c) {
    const int64_t given = parse_count("--columns", case_flag(c, "--columns"), 1, INT32_MAX);
    return reduction_of(c) == ROWS ? given : c->size.n;
}

static bool plan(struct bench_case *c) {
    const int64_t columns = columns_of(c);
    if (reduction_of(c) == ROWS) {
        case_param(c, "columns=%" PRId64, columns);
    }
    return true;
}

static struct work work(const struct bench_case *c) {
    const double n = (double)c->size.n, size = (double)element_size(c->type);
    return (struct work){n * size, (double)divide_up(c->size.n, columns_of(c)) * size, n};
}

/* The largest value stands at a random place, and again at the very end. */
static void expect_argmax(struct bench_case *c, struct problem *problem, void *x, int bits) {
    const int64_t n = c->size.n, first = (int64_t)(random_bits(~c->seed, 0) % (uint64_t)n);
    element_set(c->type, x, first, ldexp(2, bits));
    element_set(c->type, x, n - 1, ldexp(2, bits));
    *problem_expect_integers(problem, 1) = (int32_t)first;
}

static void make(struct bench_case *c, struct problem *problem) {
    const int64_t n = c->size.n, columns = smaller(columns_of(c), n), rows = divide_up(n, columns);
    const int bits = exact_bits(c->type, columns);
    void *x = problem_input(problem, 0, n, element_size(c->type));
    fill_whole(c->type, x, n, c->seed, bits);
    if (reduction_of(c) == ARGMAX) {
        expect_argmax(c, problem, x, bits);
        return;
    }
    void *expected = problem_expect(problem, rows);
#pragma omp parallel for if (n > 65536)
    for (int64_t row = 0; row < rows; row++) {
        int64_t sum = 0;
        for (int64_t i = row * columns; i < smaller((row + 1) * columns, n); i++) {
            sum += (int64_t)element_get(c->type, x, i);
        }
        element_set(c->type, expected, row, (double)sum);
    }
}

static void launch(struct bench_case *c) {
    const struct application_case *own = c->data;
    CALL_KERNEL(REDUCE_KERNEL, c, reduction_of(c), part_of(own->part, c->size.n), columns_of(c),
                own->problem->inputs[0], own->output);
}

DECLARE_OPENMP_KERNELS(REDUCE_KERNEL, reduce)

static const struct variant variants[] = {
    {"host", "parallel for, with reduction clauses", .on_host = true,
     .kernels = KERNELS(reduce_host)},
    {"plain", "a built-in, a user-defined or a nested reduction", .kernels = KERNELS(reduce_plain)},
    {"standard", "many loads in flight, and no reduction over the teams",
     .kernels = KERNELS(reduce_standard)},
    {"tuned", "16-byte loads, combined in warps, in one launch", PTX_KERNELS(reduce_tuned)},
    {"cuda", "plain's loops in CUDA", IN_CUDA},
    {"cuda-tuned", "16-byte loads, and a warp for each short row", IN_CUDA},
    {"cub", "CUB", IN_CUDA, .library = true},
    {0},
};

static const struct flag flags[] = {
    {"--operation", "LIST", "sum, argmax or rows (default: all three)", .usual = "sum,argmax,rows",
     .role = FLAG_SWEPT},
    {"--columns", "N", "the length of a row (default: 1000)", .usual = "1000"},
    {0},
};

static const struct application reduce = {
    {.name = "reduce",
     .purpose = "Times and checks a sum, an argmax and a sum for each row, beside CUB and CUDA.",
     .default_sizes = "268435456",
     .default_cpu_sizes = "8388608",
     .size_help = "elements (default: 268435456; 8388608 on a CPU)",
     .flags = flags,
     .plan = plan,
     .variants = variants,
     .metrics = bandwidth_metrics,
     .control = "cub",
     .rival_control = "cuda-tuned"},
    work,
    make,
    launch,
};

int main(int argc, char **argv) {
    return application_main(&reduce, argc, argv);
}
