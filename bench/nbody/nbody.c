/* nbody: the pull of every body on every other. */
#include "bench/nbody/kernel.h"
#include "common/application/application.h"

enum {
    FLOPS_A_PAIR = 20,   /* as the literature counts them */
    EPSILONS_A_TERM = 16 /* what rounding can do to one, through the cube of the root */
};

static const double CHECK_SECONDS_A_PAIR = 4e-9; /* on one core, roughly */

static struct work work(const struct bench_case *c) {
    const double n = (double)c->size.n, size = (double)element_size(c->type);
    return (struct work){n * FIELDS * size, n * AXES * size, FLOPS_A_PAIR * n * n};
}

/* The host's own check is of every pair too, so it has the same limit as a case. */
static const char *too_long_to_check(const struct bench_case *c) {
    static char reason[200];
    const double seconds =
        CHECK_SECONDS_A_PAIR * (double)c->size.n * (double)c->size.n / omp_get_num_procs();
    snprintf(reason, sizeof reason,
             "too slow: checking every pair would take the host about %s s, past --time-limit %g",
             format_figure(seconds).text, c->options->sampling.time_limit);
    return seconds > c->options->sampling.time_limit ? reason : NULL;
}

static void expect_body(const struct bench_case *c, const double *bodies, int64_t i,
                        struct problem *problem) {
    const int64_t n = c->size.n;
    double sums[AXES] = {0}, sizes[AXES] = {0};
    for (int64_t j = n; j-- > 0;) {
        double gaps[AXES], squared = SOFTENING;
        for (int axis = 0; axis < AXES; axis++) {
            gaps[axis] = bodies[j * FIELDS + axis] - bodies[i * FIELDS + axis];
            squared += gaps[axis] * gaps[axis];
        }
        const double strength = bodies[j * FIELDS + MASS] / sqrt(squared * squared * squared);
        for (int axis = 0; axis < AXES; axis++) {
            sums[axis] += strength * gaps[axis];
            sizes[axis] += strength * fabs(gaps[axis]);
        }
    }
    /* The errors of a long sum add like a random walk, the host's own too. */
    const double allowed = (EPSILONS_A_TERM + 2 * sqrt((double)n)) * element_epsilon(c->type);
    for (int axis = 0; axis < AXES; axis++) {
        element_set(c->type, problem->expected, i * AXES + axis, sums[axis]);
        problem->allowed[i * AXES + axis] = allowed * sizes[axis];
    }
}

static void make(struct bench_case *c, struct problem *problem) {
    const int64_t n = c->size.n;
    const char *too_long = too_long_to_check(c);
    if (too_long) {
        case_stop(c, SKIPPED, "%s", too_long);
        return;
    }
    void *bodies = problem_input(problem, 0, n * FIELDS, element_size(c->type));
    double *widened = allocate((size_t)n * FIELDS, sizeof *widened);
    for (int64_t e = 0; e < n * FIELDS; e++) {
        const double value = random_uniform(c->seed, (uint64_t)e);
        element_set(c->type, bodies, e, e % FIELDS == MASS ? 1 + value / 2 : value);
        widened[e] = element_get(c->type, bodies, e);
    }
    problem_expect(problem, n * AXES);
    problem_allow_errors(problem);
#pragma omp parallel for if (n > 256)
    for (int64_t i = 0; i < n; i++) {
        expect_body(c, widened, i, problem);
    }
    free(widened);
}

static void launch(struct bench_case *c) {
    const struct application_case *own = c->data;
    CALL_KERNEL(NBODY_KERNEL, c, part_of(sqrt(own->part), c->size.n), own->problem->inputs[0],
                own->output);
}

DECLARE_OPENMP_KERNELS(NBODY_KERNEL, nbody)

static const struct variant variants[] = {
    {"host", "parallel for over the bodies", .on_host = true, .kernels = KERNELS(nbody_host)},
    {"plain", "a thread for each body", .kernels = KERNELS(nbody_plain)},
    {"standard", "tiles, and Newton's inverse root", .kernels = KERNELS(nbody_standard)},
    {"tuned", "four bodies a lane, and the hardware's inverse root", PTX_KERNELS(nbody_tuned)},
    {"cuda", "plain's loop in CUDA", IN_CUDA},
    {"cuda-tuned", "tiles in shared memory, in CUDA: the mark for the others", IN_CUDA},
    {0},
};

static const struct application nbody = {
    {.name = "nbody",
     .purpose = "Times and checks the forces between all pairs of bodies, beside CUDA.",
     .default_sizes = "65536",
     .default_cpu_sizes = "4096",
     .size_help = "bodies (default: 65536; 4096 on a CPU)",
     .variants = variants,
     .metrics = arithmetic_metrics,
     .control = "cuda-tuned"},
    work,
    make,
    launch,
};

int main(int argc, char **argv) {
    return application_main(&nbody, argc, argv);
}
