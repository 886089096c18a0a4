/* batched: many small matrix products. Its size has their number and their side as n and m. */
#include <inttypes.h>

#include "bench/batched/kernel.h"
#include "bench/matmul/libraries/cublas.h"
#include "common/application/application.h"

enum { USUAL_SIDE = 8 };

static struct size read_size(const char *text, enum element type) {
    (void)type;
    int64_t sides[2] = {0, USUAL_SIDE};
    if (!read_sides(text, INT32_MAX, sides, COUNT_OF(sides)) || sides[1] > LONGEST_SIDE) {
        fail(EXIT_USAGE,
             "--size was given '%s', but takes COUNT or COUNTxSIDE, such as 100000x16, with a side "
             "from 1 to %d.",
             text, LONGEST_SIDE);
    }
    return (struct size){sides[0], sides[1], 0,
                         format_short("%" PRId64 "x%" PRId64, sides[0], sides[1])};
}

static struct work work(const struct bench_case *c) {
    const double elements = (double)(c->size.n * c->size.m * c->size.m);
    const double bytes = elements * (double)element_size(c->type);
    return (struct work){2 * bytes, bytes, 2 * elements * (double)c->size.m};
}

/* A has most of the bits, so that rounding it to TF32, or to f32 from f64, shows. */
static void make(struct bench_case *c, struct problem *problem) {
    const int64_t side = c->size.m, rows = c->size.n * side;
    const int bits = exact_bits(c->type, side), of_b = bits / 4;
    void *a = problem_input(problem, 0, rows * side, element_size(c->type));
    void *b = problem_input(problem, 1, rows * side, element_size(c->type));
    void *expected = problem_expect(problem, rows * side);
    fill_whole(c->type, a, rows * side, random_bits(c->seed, 0), bits - of_b);
    fill_whole(c->type, b, rows * side, random_bits(c->seed, 1), of_b);
#pragma omp parallel for if (rows > 4096)
    for (int64_t row = 0; row < rows; row++) {
        double sums[LONGEST_SIDE] = {0};
        for (int64_t l = 0; l < side; l++) {
            const double factor = element_get(c->type, a, row * side + l);
            for (int64_t j = 0, start = (row - row % side + l) * side; j < side; j++) {
                sums[j] += factor * element_get(c->type, b, start + j);
            }
        }
        for (int64_t j = 0; j < side; j++) {
            element_set(c->type, expected, row * side + j, sums[j]);
        }
    }
}

static void launch(struct bench_case *c) {
    const struct application_case *own = c->data;
    CALL_KERNEL(BATCHED_KERNEL, c, part_of(own->part, c->size.n), (int)c->size.m,
                own->problem->inputs[0], own->problem->inputs[1], own->output);
}

static const char *obstacle_to_cublas(const struct bench_case *c) {
    return c->device.context ? cublas_problem_on(c->device.context, &c->device.gpu)
                             : obstacle_unless_nvidia(c);
}

static void launch_cublas(struct bench_case *c) {
    const struct application_case *own = c->data;
    cublas_multiply_batch(c->type, c->size.n, (int)c->size.m, own->problem->inputs[0],
                          own->problem->inputs[1], own->output);
    c->proof.recorded++; /* the check says where */
}

DECLARE_OPENMP_KERNELS(BATCHED_KERNEL, batched)

static const struct variant variants[] = {
    {"host", "parallel for over the products", .on_host = true, .kernels = KERNELS(batched_host)},
    {"plain", "a thread and a private array for each product", .kernels = KERNELS(batched_plain)},
    {"standard", "lanes share each product, in team memory", .kernels = KERNELS(batched_standard)},
    {"tuned", "16-byte loads, or the tensor cores at ragged sides", PTX_KERNELS(batched_tuned)},
    {"cuda", "plain's loop in CUDA", IN_CUDA},
    {"cuda-tuned", "padded groups in shared memory, in CUDA", IN_CUDA},
    {"cublas", "cuBLAS's strided batch", .launch = launch_cublas, .reference = "CUDA",
     .library = true, .obstacle = obstacle_to_cublas},
    {0},
};

static const struct application batched = {
    {.name = "batched",
     .purpose = "Times and checks many small matrix products, beside cuBLAS and CUDA.",
     .default_sizes = "4194304x4,1048576x8,262144x16,65536x32",
     .default_cpu_sizes = "131072x4,2048x32",
     .size_help = "COUNTxSIDE, or COUNT of side 8 (default: 2^26 elements at sides 4 to 32)",
     .read_size = read_size,
     .variants = variants,
     .metrics = bandwidth_metrics,
     .control = "cuda-tuned",
     .rival_control = "cublas"},
    work,
    make,
    launch,
};

int main(int argc, char **argv) {
    return application_main(&batched, argc, argv);
}
