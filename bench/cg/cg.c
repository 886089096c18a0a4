/* cg: the problem, its check and its variants. cg.h has the method. */
#include "bench/cg/cg.h"

#include <string.h>

#include "common/base/integers.h"
#include "common/solver/solver.h"

/* The time step over the square of a cell's width. It sets the condition of A, at any size, so that
 * the iterations reduce the residual about a billion times. */
static const double RATE = 10;
enum { ARRAYS = 8, MOVED_WORDS = 12, FLOPS = 50 }; /* for a cell, the last two in each iteration */
enum { LARGEST_TEAM = 1024 };

struct cg {
    struct solver solver;
    struct system system;
    double *b, *conductivity, *d, first_rz;
};

static int cells_of(struct system s) {
    return s.end + s.plane;
}

void cg_exchange(struct system s, struct job *job, double *one, double *other) {
    const struct share share = job->share;
    struct halo halos[4];
    int count = 0;
    for (double *array = one; array; array = array == one ? other : NULL) {
        halos[count++] =
            (struct halo){array + s.plane, array + s.end, s.plane, share.below, share.above};
        halos[count++] =
            (struct halo){array + s.end - s.plane, array, s.plane, share.above, share.below};
    }
    job_exchange(job, halos, count);
}

/* A cell's number is the same on any number of ranks. */
static uint64_t number_of(const struct cg *own, int i) {
    return (uint64_t)(own->solver.job.share.first * own->system.plane + i);
}

/* The manufactured solution: a wave under noise, and zero on the borders. */
static double exact(const struct bench_case *c, int i) {
    const struct cg *own = c->data;
    const struct system s = own->system;
    const int64_t x = i % s.row, y = i % s.plane / s.row,
                  z = own->solver.job.share.first + i / s.plane - 1;
    if (x == c->size.n || y == c->size.m || z < 0 || z >= own->solver.job.share.total) {
        return 0;
    }
    return 2 + sin(0.1 * (double)(x + 2 * y + 3 * z)) +
           0.5 * random_uniform(~c->seed, number_of(own, i));
}

/* A x in the textbook's form, apart from the kernels' own. `diagonal` gets that of A. */
static double applied(struct system s, const double *x, int i, double *diagonal) {
    const int steps[] = {-1, 1, -s.row, s.row, -s.plane, s.plane};
    double around = 0;
    *diagonal = 1;
    for (size_t side = 0; side < COUNT_OF(steps); side++) {
        const double face = (s.conductivity[i] + s.conductivity[i + steps[side]]) / 2;
        *diagonal += face;
        around += face * x[i + steps[side]];
    }
    return *diagonal * x[i] - around;
}

static struct bytes_needed bytes_needed(const struct bench_case *c) {
    const int64_t planes = divide_up(solver_total(c, c->size.k), job_ranks()) + 2;
    const double bytes =
        (double)((c->size.n + 1) * (c->size.m + 1) * planes) * ARRAYS * sizeof(double);
    return (struct bytes_needed){bytes, bytes};
}

static void make_problem(struct bench_case *c) {
    struct cg *own = c->data;
    const struct system s = own->system;
#pragma omp parallel for
    for (int i = 0; i < cells_of(s); i++) {
        own->conductivity[i] = RATE * (1 + 0.75 * random_uniform(c->seed, number_of(own, i)));
        s.x[i] = exact(c, i);
    }
    double rz = 0;
#pragma omp parallel for reduction(+ : rz)
    for (int i = s.plane; i < s.end; i++) {
        if (s.x[i] > 0) {
            own->b[i] = applied(s, s.x, i, &own->d[i]);
            rz += own->b[i] * own->b[i] / own->d[i];
        }
    }
    job_sum(&own->solver.job, &rz, 1);
    own->first_rz = rz;
    double *const inputs[] = {own->conductivity, own->d, own->b};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        mapped_send(inputs[i], (size_t)cells_of(s) * sizeof(double), c->device.number);
    }
}

/* Each team adds an atomic, so a small grid gets half of those that fill the GPU. A large one gets
 * so many that its last wave of teams is a small part of the work. */
static int teams_of_standard(int filling, int threads, int cells) {
    enum { CELLS_FOR_EACH = 8 };
    int teams = (filling + 1) / 2;
    while ((int64_t)teams * threads * CELLS_FOR_EACH < cells) {
        teams *= 2;
    }
    return teams;
}

/* On an H200, one kernel is the faster up to about 40 cells for each thread. GCC's `parallel` uses
 * one lane in 32. */
static bool is_in_one_kernel(const struct bench_case *c, struct system s) {
    const int64_t most = (int64_t)40 * LARGEST_TEAM * c->device.gpu.multiprocessors;
    const bool pays = !COMPILER_IS_GCC && job_ranks() == 1 && cells_of(s) < most;
    return case_kernel(c) == (any_function *)cg_in_one_kernel ||
           (case_kernel(c) == (any_function *)cg_standard && pays);
}

static const char *obstacle_to_one_kernel(const struct bench_case *c) {
    (void)c;
    return job_ranks() > 1 ? "ranks can't exchange halos from within a kernel" : NULL;
}

static void set_up(struct bench_case *c) {
    struct cg *own = c->data;
    struct system *s = &own->system;
    s->row = (int)c->size.n + 1;
    s->plane = s->row * ((int)c->size.m + 1);
    solver_set_up(c, c->size.k, false, s->plane);
    s->end = s->plane * ((int)own->solver.job.share.count + 1);
    struct job *job = &own->solver.job;
    if (is_in_one_kernel(c, *s) && !is_cpu(&c->device)) {
        job->teams = chosen_or(c->teams, chosen_or(c->device.gpu.multiprocessors, job->teams));
        job->threads = chosen_or(c->threads, LARGEST_TEAM);
    } else if (!c->teams && !is_cpu(&c->device)) {
        job->teams = teams_of_standard(job->teams, job->threads, s->end - s->plane);
    }
    double **const arrays[ARRAYS] = {&own->conductivity, &own->d, &own->b, &s->x, &s->z, &s->q,
                                     &s->p[0],           &s->p[1]};
    for (int i = 0; i < ARRAYS; i++) {
        *arrays[i] = solver_array(c, cells_of(*s));
    }
    s->conductivity = own->conductivity, s->d = own->d;
    s->rz = solver_array(c, ITERATIONS + 1), s->pq = solver_array(c, ITERATIONS);
    make_problem(c);
    const double updates = (double)(s->end - s->plane) * ITERATIONS;
    const double bytes = updates * MOVED_WORDS * sizeof(double);
    const bool is_cached = bytes / ITERATIONS < 2.0 * c->device.gpu.cache_bytes;
    c->least_seconds = is_cached ? 0 : least_seconds(c, (struct work){bytes, 0, updates * FLOPS});
}

/* Each solve starts from x = 0, with sums of 0 to add to. */
static void prepare(struct bench_case *c) {
    const struct cg *own = c->data;
    const struct system s = own->system;
    const double *b = own->b, *d = s.d;
    double *x = s.x, *z = s.z, *one = s.p[0], *other = s.p[1];
    const int cells = cells_of(s), device = c->device.number;
#pragma omp target teams distribute parallel for device(device)
    for (int i = 0; i < cells; i++) {
        x[i] = one[i] = other[i] = 0;
        z[i] = ratio(b[i], d[i]);
    }
    memset(s.rz, 0, (ITERATIONS + 1) * sizeof *s.rz);
    memset(s.pq, 0, ITERATIONS * sizeof *s.pq);
    s.rz[0] = own->first_rz;
    mapped_send(s.rz, (ITERATIONS + 1) * sizeof *s.rz, device);
    mapped_send(s.pq, ITERATIONS * sizeof *s.pq, device);
}

static void between_kernels(void *context, int it, int is_second) {
    struct cg *own = context;
    const struct system s = own->system;
    job_sum_on_device(&own->solver.job, is_second ? s.rz + it + 1 : s.pq + it);
    if (is_second && it + 1 < ITERATIONS) {
        cg_exchange(s, &own->solver.job, s.z, s.p[1 - it % 2]);
    }
}

static void solve(struct bench_case *c) {
    struct cg *own = c->data;
    struct job *job = &own->solver.job;
    const struct system s = own->system;
    if (!c->variant->in_cuda) {
        (is_in_one_kernel(c, s) ? cg_in_one_kernel : (cg_solve *)case_kernel(c))(s, job);
        return;
    }
#define THERE(array) device_address((void *)(array), job->device)
    const struct system there = {
        s.row,      s.plane,    s.end,      THERE(s.conductivity),          THERE(s.d),
        THERE(s.x), THERE(s.z), THERE(s.q), {THERE(s.p[0]), THERE(s.p[1])}, THERE(s.rz),
        THERE(s.pq)};
    cg_exchange(s, job, s.z, NULL);
    /* CUPTI, under which a case runs a second time, can't time a graph's kernels one by one. */
    const bool in_graph = job_ranks() == 1 && c->outcomes[0].status == UNJUDGED;
    ((cuda_solve *)reference_kernel(c))(there, in_graph ? NULL : between_kernels, own);
    job_fetch(job, s.rz, ITERATIONS + 1);
    job_fetch(job, s.pq, ITERATIONS);
}

static double updates(const struct bench_case *c) {
    return (double)(c->size.n * c->size.m) * (double)solver_total(c, c->size.k) * ITERATIONS;
}

/* Each iteration leaves two sums. They may be zero once a tiny system has been solved exactly. */
static int missing_iterations(const struct bench_case *c, struct system s) {
    const bool is_tiny = updates(c) <= ITERATIONS * ITERATIONS;
    int count = 0;
    for (int it = 0; it < ITERATIONS; it++) {
        const bool may_be_over = it > 0 && (is_tiny || (s.rz[it] < 1e-250 && !count));
        count += !(s.pq[it] > 0 && (s.rz[it + 1] > 0 || is_tiny)) && !may_be_over;
    }
    return count;
}

/* A lost halo, a lost kernel or a stale array parts the true residual from the one that is updated.
 */
static struct check check(struct bench_case *c) {
    struct cg *own = c->data;
    const struct system s = own->system;
    solver_conclude(c, s.x);
    struct job on_host = {omp_get_initial_device(), own->solver.job.share};
    mapped_fetch(s.x, (size_t)cells_of(s) * sizeof *s.x, c->device.number);
    mapped_fetch(s.z, (size_t)cells_of(s) * sizeof *s.z, c->device.number);
    cg_exchange(s, &on_host, s.x, NULL);
    double right = 0, residual = 0, drift = 0, error = 0, size = 0;
#pragma omp parallel for reduction(+ : right, residual, drift, error, size)
    for (int i = s.plane; i < s.end; i++) {
        double d = 0;
        const double wanted = exact(c, i), r = wanted > 0 ? own->b[i] - applied(s, s.x, i, &d) : 0;
        right += own->b[i] * own->b[i], residual += r * r, size += wanted * wanted;
        drift += (r - d * s.z[i]) * (r - d * s.z[i]);
        error += (s.x[i] - wanted) * (s.x[i] - wanted);
    }
    double sums[] = {right, residual, drift, error, size};
    job_sum(&on_host, sums, COUNT_OF(sums));
    struct check check = {true, sqrt(sums[1] / sums[0])};
    solver_require(&check, "the true residual", check.error, 1e-7);
    solver_require(&check, "its distance from the updated one", sqrt(sums[2] / sums[0]), 1e-13);
    solver_require(&check, "the error from the manufactured solution", sqrt(sums[3] / sums[4]),
                   1e-6);
    solver_require(&check, "the number of missing iterations", missing_iterations(c, s), 0);
    return check;
}

static void tear_down(struct bench_case *c) {
    const struct cg *own = c->data;
    const struct system s = own->system;
    double *const arrays[ARRAYS] = {
        own->conductivity, own->d, own->b, s.x, s.z, s.q, s.p[0], s.p[1]};
    for (int i = 0; i < ARRAYS; i++) {
        solver_free(c, arrays[i], cells_of(s));
    }
    solver_free(c, s.rz, ITERATIONS + 1);
    solver_free(c, s.pq, ITERATIONS);
}

// clang-format off
static const struct variant variants[] = {
    {"host", "parallel for on the CPU", .on_host = true, SOLVED_BY(cg_host)},
    {"plain", "a first port: a data region, and one directive on each loop", SOLVED_BY(cg_plain), AS_FIRST_PORT},
    {"polling", "the same, with the host bound to a CPU and polling", SOLVED_BY(cg_plain)},
    {"fused", "two kernels an iteration in place of six", SOLVED_BY(cg_fused)},
    {"standard", "and its sums stay on the device; on a small grid, as one-kernel", SOLVED_BY(cg_standard)},
    {"one-kernel", "the whole solve in one region, on one rank", SOLVED_BY(cg_in_one_kernel), .obstacle = obstacle_to_one_kernel},
    SOLVER_CUDA("the same two kernels, in one CUDA graph"),
    {0},
};
// clang-format on

static const struct metric metrics[] = {SOLVER_METRICS("Gcell/s", 1e9, updates), {0}};

static const struct benchmark cg = {
    .name = "cg",
    .purpose =
        "Solves 3-D heat conduction by 100 iterations of conjugate gradients, alone or under\n"
        "mpirun. The rate counts each cell once in each iteration.",
    .default_sizes = "64,256",
    .default_cpu_sizes = "48",
    .size_help = "cells: N or NXxNYxNZ (default: 64,256, or 48 on a CPU)",
    .read_size = solver_read_grid,
    .flags = solver_flags,
    .takes_geometry = true,
    .variants = variants,
    .metrics = metrics,
    .data_size = sizeof(struct cg),
    .bytes_needed = bytes_needed,
    .set_up = set_up,
    .prepare = prepare,
    .check = check,
    .tear_down = tear_down,
};

int main(int argc, char **argv) {
    return solver_main(&cg, solve, argc, argv);
}
