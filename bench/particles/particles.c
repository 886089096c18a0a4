/* particles: the materials, the check and the variants. particles.h has the method. */
#include "bench/particles/particles.h"

#include <inttypes.h>
#include <string.h>

#include "common/solver/solver.h"

#define MOST_HISTORIES INT64_C(100000000000)
enum {
    POINTS = 100000,
    ALL_TALLIES = COPIES * TALLIES
}; /* The first material has that many points. */

struct particles {
    struct solver solver;
    struct material materials[MATERIALS];
    uint64_t *tallies;
    double counts[TALLIES]; /* of all copies and ranks */
};

/* A light scatterer, an absorber and a heavy scatterer. Each has resonances, and more points and
 * larger cross-sections at low energies. */
static struct material made(uint64_t seed, int number) {
    static const double totals[] = {0.6, 0.3, 0.8}, scattered[] = {0.98, 0.6, 0.95};
    static const double kept[] = {0.3, 0.9, 0.8};
    const int points = POINTS + number * POINTS / 2;
    const struct material m = {points,
                               kept[number],
                               allocate((size_t)points, sizeof(double)),
                               allocate((size_t)points, sizeof(double)),
                               allocate((size_t)points, sizeof(double)),
                               allocate(BUCKETS + 2, sizeof(int))};
    for (int i = 0; i < points; i++) {
        const double jitter = i ? 0.4 * random_uniform(seed + (uint64_t)number, (uint64_t)i) : 0;
        const double root = 1.001 * (i + jitter) / (points - 1);
        m.energy[i] = root * root;
        m.total[i] = totals[number] * (2 - root) * (1 + 0.5 * sin(2000 * root + number));
        m.scattering[i] = m.total[i] * scattered[number] * (0.95 + 0.05 * cos(3000 * root));
    }
    for (int bucket = 0; bucket < BUCKETS + 2; bucket++) {
        m.buckets[bucket] = point_below(&m, (double)bucket / BUCKETS, false);
    }
    return m;
}

/* The structs come first, so that each table is attached to its pointer there. */
static void map_materials(struct material *materials, int device) {
#pragma omp target enter data device(device) map(to : materials[ : MATERIALS])
    for (USED_IN_CLAUSES struct material *m = materials; m < materials + MATERIALS; m++) {
#pragma omp target enter data device(device)                                                       \
    map(to : m -> energy[ : m->points], m->total[ : m->points])                                    \
    map(to : m->scattering[ : m->points], m->buckets[ : BUCKETS + 2])
    }
}

static void set_up(struct bench_case *c) {
    struct particles *own = c->data;
    solver_set_up(c, c->size.n, false, 1);
    for (int i = 0; i < MATERIALS; i++) {
        own->materials[i] = made(c->seed, i);
    }
    map_materials(own->materials, c->device.number);
    own->tallies = solver_array(c, ALL_TALLIES);
}

static void prepare(struct bench_case *c) {
    struct particles *own = c->data;
    memset(own->counts, 0, sizeof own->counts);
    memset(own->tallies, 0, ALL_TALLIES * sizeof *own->tallies);
    mapped_send(own->tallies, ALL_TALLIES * sizeof *own->tallies, c->device.number);
}

static void solve(struct bench_case *c) {
    struct particles *own = c->data;
    struct job *job = &own->solver.job;
    const int64_t first = own->solver.job.share.first, end = first + own->solver.job.share.count;
    if (c->variant->in_cuda) {
        ((particles_run *)reference_kernel(c))(device_address(own->materials, job->device), c->seed,
                                               first, end,
                                               device_address(own->tallies, job->device), job);
    } else {
        ((particles_run *)case_kernel(c))(own->materials, c->seed, first, end, own->tallies, job);
    }
    job_fetch(job, own->tallies, ALL_TALLIES);
    for (int i = 0; i < ALL_TALLIES; i++) {
        own->counts[i % TALLIES] += (double)own->tallies[i];
    }
    job_sum(job, own->counts, TALLIES);
}

static double histories(const struct bench_case *c) {
    return (double)solver_total(c, c->size.n);
}

/* They take longer than any variant on a GPU, so the cases of one size share them. */
static const double *counts_of_host(const struct bench_case *c) {
    static double counts[TALLIES];
    static int64_t made_for;
    const struct particles *own = c->data;
    const struct share share = own->solver.job.share;
    if (made_for != share.total) {
        memset(counts, 0, sizeof counts);
#pragma omp parallel for schedule(dynamic, 1024) reduction(+ : counts)
        for (int64_t history = share.first; history < share.first + share.count; history++) {
            counts[history_ends(own->materials, c->seed, history, false)]++;
        }
        job_sum(&(struct job){0}, counts, TALLIES);
        made_for = share.total;
    }
    return counts;
}

/* The share that passes every slab with no collision falls exponentially with their depth. */
static double attenuation(const struct material *materials) {
    double depth = 0;
    for (int slab = 0; slab < SLABS; slab++) {
        const struct material *m = &materials[slab % MATERIALS];
        int at = m->points - 2;
        while (m->energy[at] > 1) {
            at--;
        }
        const double part = (1 - m->energy[at]) / (m->energy[at + 1] - m->energy[at]);
        depth += (1 - part) * m->total[at] + part * m->total[at + 1];
    }
    return exp(-depth);
}

static struct check check(struct bench_case *c) {
    const struct particles *own = c->data;
    solver_conclude(c, own->tallies);
    const double *wanted = counts_of_host(c), expected = histories(c) * attenuation(own->materials);
    double misplaced = 0, all = 0;
    for (int i = 0; i < TALLIES; i++) {
        misplaced += fabs(own->counts[i] - wanted[i]);
        all += own->counts[i];
    }
    struct check check = {true, misplaced / histories(c)};
    solver_require(&check, "the distance from the host's counts", misplaced, 0);
    solver_require(&check, "the number of histories lost or gained", fabs(all - histories(c)), 0);
    solver_require(&check, "the uncollided count's distance from the analytic one",
                   fabs(own->counts[UNCOLLIDED] - expected), 6 * sqrt(expected) + 6);
    return check;
}

static void tear_down(struct bench_case *c) {
    struct particles *own = c->data;
    struct material *materials = own->materials;
    const int device = c->device.number;
    for (struct material *m = materials; m < materials + MATERIALS; m++) {
#pragma omp target exit data device(device)                                                        \
    map(release : m -> energy[ : m->points], m->total[ : m->points])                               \
    map(release : m->scattering[ : m->points], m->buckets[ : BUCKETS + 2])
        free(m->energy), free(m->total), free(m->scattering), free(m->buckets);
    }
#pragma omp target exit data device(device) map(delete : materials[ : MATERIALS])
    solver_free(c, own->tallies, ALL_TALLIES);
}

static struct size read_size(const char *text, enum element type) {
    (void)type;
    const int64_t count = parse_count("--size", text, 1, MOST_HISTORIES);
    return (struct size){count, .text = format_short("%" PRId64, count)};
}

// clang-format off
static const struct variant variants[] = {
    {"host", "parallel for on the CPU", .on_host = true, SOLVED_BY(particles_host)},
    {"plain", "a first port: a thread for each history", SOLVED_BY(particles_plain), AS_FIRST_PORT},
    {"standard", "a loop over flights, shorter searches, and many copies of the tallies", SOLVED_BY(particles_standard)},
    SOLVER_CUDA("the same in CUDA, with tallies in shared memory"),
    {0},
};
// clang-format on

static const struct metric metrics[] = {SOLVER_METRICS("Mhistories/s", 1e6, histories), {0}};

static const struct benchmark particles = {
    .name = "particles",
    .purpose =
        "Follows particles through six slabs by Monte Carlo transport, alone or under mpirun.",
    .default_sizes = "8000000",
    .default_cpu_sizes = "100000",
    .size_help = "histories (default: 8000000, or 100000 on a CPU)",
    .read_size = read_size,
    .flags = SOLVER_FLAGS_WITHOUT_HALOS,
    .takes_geometry = true,
    .variants = variants,
    .metrics = metrics,
    .data_size = sizeof(struct particles),
    .set_up = set_up,
    .prepare = prepare,
    .check = check,
    .tear_down = tear_down,
};

int main(int argc, char **argv) {
    return solver_main(&particles, solve, argc, argv);
}
