/* lbm: the steps with their halos, the check and the variants. lbm.h has the method. */
#include "bench/lbm/sheet.h"
#include "common/base/integers.h"
#include "common/solver/solver.h"

enum { ALIGNED_CELLS = 32, FLOPS = 250 }; /* the second for a cell in each step */
_Static_assert(STEPS % 2 == 0, "the result is in the array that had the start");

struct lbm {
    struct solver solver;
    struct lattice lattice;
    struct sheet sheet;
    enum layout layout;
    double *f[2];
};

static size_t sheet_bytes(struct sheet sheet) {
    return (size_t)sheet.nx * (size_t)sheet.ny * Q * sizeof(double);
}

static struct bytes_needed bytes_needed(const struct bench_case *c) {
    const int64_t planes = divide_up(solver_total(c, c->size.k), job_ranks()) + 2;
    const double plane = (double)(c->size.n * c->size.m) * Q * sizeof(double);
    return (struct bytes_needed){plane * (double)(2 * planes + 3),
                                 plane * (double)(2 * planes + 1)};
}

static void set_up(struct bench_case *c) {
    struct lbm *own = c->data;
    const int nx = (int)c->size.n, ny = (int)c->size.m;
    solver_set_up(c, c->size.k, true, (int64_t)nx * ny);
    const struct share share = own->solver.job.share;
    const int planes = (int)share.count;
    const bool is_alone = share.below == NO_RANK;
    const int64_t cells = divide_up((int64_t)nx * ny * (planes + 2), ALIGNED_CELLS) * ALIGNED_CELLS;
    own->lattice = (struct lattice){nx,
                                    ny,
                                    planes,
                                    is_alone ? planes - 1 : planes,
                                    is_alone ? 0 : planes + 1,
                                    cells,
                                    poiseuille_force(ny)};
    own->layout = c->variant->detail ? BY_CELL : BY_POPULATION;
    own->f[0] = solver_array(c, cells * Q), own->f[1] = solver_array(c, cells * Q);
    own->sheet = sheet_solved(nx, ny, share.total, c->seed);
    mapped_begin(own->sheet.first, sheet_bytes(own->sheet), c->device.number);
    mapped_send(own->sheet.first, sheet_bytes(own->sheet), c->device.number);
    const double updates = (double)nx * ny * planes * STEPS, bytes = updates * Q * sizeof(double);
    const bool is_cached = bytes / STEPS < c->device.gpu.cache_bytes;
    c->least_seconds =
        is_cached ? 0 : least_seconds(c, (struct work){bytes, bytes, updates * FLOPS});
}

BEGIN_DECLARE_TARGET
/* Where the sheet has a cell's populations. `z` counts from the first rank's first plane. */
static int64_t in_sheet(int nx, int ny, int shift, int cell, int64_t z) {
    return ((int64_t)(cell / nx % ny) * nx + (cell % nx + shift * (z + nx)) % nx) * Q;
}
END_DECLARE_TARGET

/* The halo planes get their start too. The other array gets NaNs. */
static void prepare(struct bench_case *c) {
    const struct lbm *own = c->data;
    const struct lattice l = own->lattice;
    const enum layout layout = own->layout;
    const int shift = own->sheet.shift, plane = l.nx * l.ny, cells = plane * (l.planes + 2);
    const int64_t first = own->solver.job.share.first;
    const double *start = own->sheet.first, unset = NAN;
    double *f = own->f[0], *other = own->f[1];
#pragma omp target teams distribute parallel for device(c->device.number) map(to : l)
    for (int cell = 0; cell < cells; cell++) {
        const int at = cell / plane, z = at < l.planes ? at : at == l.planes ? -1 : l.planes;
        const double *from = start + in_sheet(l.nx, l.ny, shift, cell, first + z);
        for (int q = 0; q < Q; q++) {
            f[place(l.cells, layout, q, cell)] = from[q];
            other[place(l.cells, layout, q, cell)] = unset;
        }
    }
}

/* Only the five populations that cross a face need to travel, where each is an array of its own. */
static int list_halos(const struct lbm *own, double *f, struct halo halos[MOST_HALOS]) {
    const struct lattice l = own->lattice;
    const struct share share = own->solver.job.share;
    const int plane = l.nx * l.ny, last = (int)larger(l.planes - 1, 0) * plane;
    const bool is_whole = own->layout == BY_CELL;
    int count = 0;
    for (int q = 0; q < Q; q++) {
        const bool rises = cz(q) > 0;
        if (cz(q) && (!is_whole || count < 2)) {
            halos[count++] = (struct halo){
                f + place(l.cells, own->layout, is_whole ? 0 : q, rises ? last : 0),
                f + place(l.cells, own->layout, is_whole ? 0 : q, (l.planes + !rises) * plane),
                (int64_t)plane * (is_whole ? Q : 1),
                rises ? share.above : share.below,
                rises ? share.below : share.above,
            };
        }
    }
    return count;
}

/* A rank's outer planes come first, so that they travel while the others are worked on. */
static void solve(struct bench_case *c) {
    struct lbm *own = c->data;
    struct job *job = &own->solver.job;
    const struct lattice l = own->lattice;
    const bool in_cuda = c->variant->in_cuda, overlaps = job_ranks() > 1 && !c->variant->detail;
    lbm_sweep *sweep = (lbm_sweep *)(in_cuda ? reference_kernel(c) : case_kernel(c));
    const int plane = l.nx * l.ny, cells = plane * l.planes;
    const int inner = overlaps && l.planes > 2 ? plane : cells,
              outer = (int)larger(cells - inner, inner);
    double *f[2];
    for (int i = 0; i < 2; i++) {
        f[i] = in_cuda ? device_address(own->f[i], job->device) : own->f[i];
    }
    for (int step = 0; step < STEPS; step++) {
        const double *from = f[step % 2];
        double *to = f[1 - step % 2];
        struct halo halos[MOST_HALOS];
        if (cells) {
            sweep(l, from, to, 0, inner, job);
        }
        if (outer < cells) {
            sweep(l, from, to, outer, cells, job);
        }
        if (in_cuda && job_ranks() > 1) {
            reference_finish(c);
        }
        job_start_halos(job, halos, list_halos(own, own->f[1 - step % 2], halos));
        if (inner < outer) {
            sweep(l, from, to, inner, outer, job);
        }
        job_finish_halos(job);
    }
}

static double updates(const struct bench_case *c) {
    return (double)(c->size.n * c->size.m) * (double)solver_total(c, c->size.k) * STEPS;
}

/* The walls' own error falls with the square of the channel's width. */
static struct check check(struct bench_case *c) {
    struct lbm *own = c->data;
    const struct lattice l = own->lattice;
    const double *f = own->f[0];
    solver_conclude(c, f);
    mapped_fetch(own->f[0], (size_t)l.cells * Q * sizeof *f, c->device.number);
    double *sums = allocate((size_t)l.ny + 1, sizeof *sums), gained = 0, field = 0, profile = 0;
#pragma omp parallel for reduction(+ : gained) reduction(max : field)
    for (int y = 0; y < l.ny; y++) {
        for (int at = 0; at < l.planes * l.nx; at++) {
            const int z = at / l.nx, cell = (z * l.ny + y) * l.nx + at % l.nx;
            const int64_t from =
                in_sheet(l.nx, l.ny, own->sheet.shift, cell, own->solver.job.share.first + z);
            double density = 0, momentum = 0;
            for (int q = 0; q < Q; q++) {
                const double found = f[place(l.cells, own->layout, q, cell)];
                const double off = fabs(found - own->sheet.last[from + q]) / weight(q);
                field = off <= field ? field : isnan(off) ? INFINITY : off;
                density += found, momentum += cx(q) * found;
            }
            gained += density - 1, sums[y] += momentum - l.force / 2;
        }
    }
    sums[l.ny] = gained;
    job_sum(&(struct job){0}, sums, l.ny + 1);
    const double in_row = (double)l.nx * (double)own->solver.job.share.total;
    for (int y = 0; y < l.ny; y++) {
        profile = fmax(profile, fabs(sums[y] / in_row / FASTEST - poiseuille_share(l.ny, y)));
    }
    struct check check = {true, field};
    solver_require(&check, "the distance from the host's field", field, 1e-12);
    solver_require(&check, "the change in mass", fabs(sums[l.ny]) / in_row / l.ny, 1e-13);
    solver_require(&check, "the distance from Poiseuille's profile", profile,
                   1.0 / l.ny / l.ny + 1e-6);
    free(sums);
    return check;
}

static void tear_down(struct bench_case *c) {
    const struct lbm *own = c->data;
    solver_free(c, own->f[0], own->lattice.cells * Q);
    solver_free(c, own->f[1], own->lattice.cells * Q);
    mapped_end(own->sheet.first, sheet_bytes(own->sheet), c->device.number);
    free(own->sheet.first);
    free(own->sheet.last);
}

// clang-format off
#define AS_ON_A_CPU .detail = "by cell, and with no overlap"
static const struct variant variants[] = {
    {"host", "parallel for on the CPU", .on_host = true, SOLVED_BY(lbm_host), AS_ON_A_CPU},
    {"plain", "a first port: two loops over an array of cells", SOLVED_BY(lbm_plain), AS_ON_A_CPU, AS_FIRST_PORT},
    {"standard", "one loop over an array for each population, with halos hidden behind it", SOLVED_BY(lbm_standard)},
    SOLVER_CUDA("the same in CUDA"),
    {0},
};
// clang-format on

static const struct metric metrics[] = {SOLVER_METRICS("Gcell/s", 1e9, updates), {0}};

static const struct benchmark lbm = {
    .name = "lbm",
    .purpose =
        "Takes 50 steps of flow in a channel by the D3Q19 lattice Boltzmann method, alone or\n"
        "under mpirun. The rate counts each cell once in each step.",
    .default_sizes = "192",
    .default_cpu_sizes = "32",
    .size_help = "cells: N or NXxNYxNZ (default: 192, or 32 on a CPU)",
    .read_size = solver_read_grid,
    .flags = solver_flags,
    .variants = variants,
    .metrics = metrics,
    .data_size = sizeof(struct lbm),
    .bytes_needed = bytes_needed,
    .set_up = set_up,
    .prepare = prepare,
    .check = check,
    .tear_down = tear_down,
};

int main(int argc, char **argv) {
    return solver_main(&lbm, solve, argc, argv);
}
