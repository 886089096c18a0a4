/* stencil: seven points in three dimensions. Its size has nx, ny and nz as n, m and k. */
#include <inttypes.h>

#include "bench/stencil/kernel.h"
#include "common/application/application.h"

enum { WEIGHT_BITS = 3, FLOPS_A_CELL = 8 };
static const double MOST_CELLS = 0x1p34; /* so that any shape has under 2^31 tiles */

static struct size read_size(const char *text, enum element type) {
    (void)type;
    int64_t sides[3] = {0};
    const size_t count = read_sides(text, INT32_MAX, sides, COUNT_OF(sides));
    const int64_t nx = sides[0], ny = sides[count > 1], nz = sides[count > 1 ? 2 : 0];
    if ((count != 1 && count != 3) || (double)nx * (double)ny * (double)nz > MOST_CELLS) {
        fail(EXIT_USAGE,
             "--size was given '%s', but takes N or NXxNYxNZ, such as 512 or 1000x37x515, with "
             "2^34 cells at most.",
             text);
    }
    return (struct size){nx, ny, nz, format_short("%" PRId64 "x%" PRId64 "x%" PRId64, nx, ny, nz)};
}

static struct work work(const struct bench_case *c) {
    const double cells = (double)(c->size.n * c->size.m * c->size.k);
    const double bytes = cells * (double)element_size(c->type);
    return (struct work){bytes, bytes, FLOPS_A_CELL * cells};
}

static void make(struct bench_case *c, struct problem *problem) {
    const int64_t sides[] = {c->size.n, c->size.m, c->size.k};
    const int64_t strides[] = {1, sides[0], sides[0] * sides[1]}, cells = strides[2] * sides[2];
    void *in = problem_input(problem, 0, cells, element_size(c->type));
    void *expected = problem_expect(problem, cells);
    fill_whole(c->type, in, cells, c->seed, exact_bits(c->type, 1) - WEIGHT_BITS);
#pragma omp parallel for if (cells > 65536)
    for (int64_t row = 0; row < cells / sides[0]; row++) {
        int64_t place[] = {0, row % sides[1], row / sides[1]};
        for (int64_t i = row * sides[0]; place[0] < sides[0]; place[0]++, i++) {
            const double own = element_get(c->type, in, i);
            double value = OWN_WEIGHT * own;
            int axis = 0;
            for (; axis < 3 && place[axis] > 0 && place[axis] < sides[axis] - 1; axis++) {
                value += NEIGHBOUR_WEIGHT * element_get(c->type, in, i - strides[axis]);
                value += NEIGHBOUR_WEIGHT * element_get(c->type, in, i + strides[axis]);
            }
            element_set(c->type, expected, i, axis == 3 ? value : own);
        }
    }
}

static void launch(struct bench_case *c) {
    const struct application_case *own = c->data;
    const int64_t rows = part_of(own->part, c->size.m * c->size.k), ny = smaller(rows, c->size.m);
    CALL_KERNEL(STENCIL_KERNEL, c, c->size.n, ny, rows / ny, own->problem->inputs[0], own->output);
}

DECLARE_OPENMP_KERNELS(STENCIL_KERNEL, stencil)

static const struct variant variants[] = {
    {"host", "parallel for over the rows", .on_host = true, .kernels = KERNELS(stencil_host)},
    {"plain", "the three loops under collapse(3)", .kernels = KERNELS(stencil_plain)},
    {"standard", "a thread takes a block of rows and planes", .kernels = KERNELS(stencil_standard)},
    {"tuned", "such blocks, with loads of up to 16 bytes", PTX_KERNELS(stencil_tuned)},
    {"cuda", "plain's loop in CUDA", IN_CUDA},
    {"cuda-tuned", "short marches in CUDA: the mark for the others", IN_CUDA},
    {0},
};

static const struct application stencil = {
    {.name = "stencil",
     .purpose = "Times and checks a 7-point stencil in three dimensions, beside CUDA.",
     .default_sizes = "512",
     .default_cpu_sizes = "192",
     .size_help = "N or NXxNYxNZ cells (default: 512; 192 on a CPU)",
     .read_size = read_size,
     .variants = variants,
     .metrics = bandwidth_metrics,
     .control = "cuda-tuned"},
    work,
    make,
    launch,
};

int main(int argc, char **argv) {
    return application_main(&stencil, argc, argv);
}
