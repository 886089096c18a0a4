/* histogram: counting keys in 256 bins. */
#include "bench/histogram/kernel.h"
#include "common/application/application.h"

enum { KEY_STEPS = 1 << 24 }; /* so that either type holds a key exactly */

static bool is_skewed(const struct bench_case *c) {
    return case_choice(c, "--keys", (const char *const[]){"uniform", "skewed", NULL}) == 1;
}

static bool plan(struct bench_case *c) {
    is_skewed(c);
    return true;
}

static struct work work(const struct bench_case *c) {
    const double n = (double)c->size.n;
    return (struct work){n * (double)element_size(c->type), BINS * sizeof(int32_t), n};
}

/* A skewed key is the eighth power of a uniform one, which puts half of them in the first bin. */
static void make(struct bench_case *c, struct problem *problem) {
    void *keys = problem_input(problem, 0, c->size.n, element_size(c->type));
    int32_t *counts = problem_expect_integers(problem, BINS);
    const int squarings = is_skewed(c) ? 3 : 0;
#pragma omp parallel for reduction(+ : counts[ : BINS]) if (c->size.n > 65536)
    for (int64_t i = 0; i < c->size.n; i++) {
        double key = (random_uniform(c->seed, (uint64_t)i) + 1) / 2;
        for (int times = 0; times < squarings; times++) {
            key *= key;
        }
        const int step = (int)(key * KEY_STEPS);
        element_set(c->type, keys, i, (double)step / KEY_STEPS);
        counts[step / (KEY_STEPS / BINS)]++;
    }
}

static void launch(struct bench_case *c) {
    const struct application_case *own = c->data;
    CALL_KERNEL(HISTOGRAM_KERNEL, c, part_of(own->part, c->size.n), own->problem->inputs[0],
                own->output);
}

DECLARE_OPENMP_KERNELS(HISTOGRAM_KERNEL, histogram)
DECLARE_BOTH_TYPES(HISTOGRAM_KERNEL, histogram_array_reduction)

static const struct variant variants[] = {
    {"host", "parallel for, with an array reduction", .on_host = true,
     .kernels = KERNELS(histogram_host)},
    {"plain", "an atomic update for each key", .kernels = KERNELS(histogram_plain)},
    {"array-reduction", "private bins for each thread",
     .kernels = KERNELS(histogram_array_reduction)},
    {"standard", "private bins for each team", .kernels = KERNELS(histogram_standard)},
    {"tuned", "the same with 16-byte loads, in one launch", PTX_KERNELS(histogram_tuned)},
    {"cuda", "plain's loop in CUDA", IN_CUDA},
    {"cuda-tuned", "private bins for each block", IN_CUDA},
    {"cub", "CUB", IN_CUDA, .library = true},
    {0},
};

static const struct flag flags[] = {
    {"--keys", "LIST", "uniform or skewed (default: both)", .usual = "uniform,skewed",
     .role = FLAG_SWEPT},
    {0},
};

static const struct application histogram = {
    {.name = "histogram",
     .purpose = "Times and checks a histogram of uniform and of skewed keys, beside CUB and CUDA.",
     .default_sizes = "134217728",
     .default_cpu_sizes = "4194304",
     .size_help = "keys (default: 134217728; 4194304 on a CPU)",
     .flags = flags,
     .plan = plan,
     .variants = variants,
     .metrics = bandwidth_metrics,
     .control = "cuda-tuned",
     .rival_control = "cub"},
    work,
    make,
    launch,
};

int main(int argc, char **argv) {
    return application_main(&histogram, argc, argv);
}
