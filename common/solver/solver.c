#include "common/solver/solver.h"

#include <inttypes.h>
#include <string.h>

#include "common/base/integers.h"

enum { GPU_THREADS = 256, TEAMS_FOR_EACH = 8 }; /* which fills a multiprocessor's 2,048 threads */
enum { USUAL_MULTIPROCESSORS = 128 };           /* where no driver tells */

const struct flag solver_flags[] = {
    {"--halos", "host,device", "the memory from which MPI sends them (default: host)",
     .usual = "host", .role = FLAG_SWEPT},
    {"--scaling", "strong,weak", "--size is the whole problem, or each rank's (default: strong)",
     .usual = "strong", .role = FLAG_SWEPT},
    {0},
};

/* Whether the flag has its second value. */
static bool is_second(const struct bench_case *c, const char *flag, const char *first,
                      const char *second) {
    const char *value = case_flag(c, flag);
    if (strcmp(value, first) != 0 && strcmp(value, second) != 0) {
        fail(EXIT_USAGE, "%s was given '%s', but takes %s, %s or both.", flag, value, first,
             second);
    }
    return strcmp(value, second) == 0;
}

static bool is_by_address(const struct bench_case *c) {
    return c->benchmark->flags == solver_flags && is_second(c, "--halos", "host", "device");
}

int64_t solver_total(const struct bench_case *c, int64_t given) {
    return given * (is_second(c, "--scaling", "strong", "weak") ? job_ranks() : 1);
}

static bool plan(struct bench_case *c) {
    is_by_address(c);
    return solver_total(c, 1) > 0;
}

/* Kernels count a rank's cells, with their borders, in 32 bits. */
struct size solver_read_grid(const char *text, enum element type) {
    (void)type;
    int64_t sides[3] = {0};
    const size_t count = read_sides(text, INT32_MAX, sides, COUNT_OF(sides));
    const int64_t nx = sides[0], ny = sides[count > 1], nz = sides[count > 1 ? 2 : 0];
    const double cells = (double)(nx + 1) * (double)(ny + 1) * (double)(nz + 2);
    if ((count != 1 && count != 3) || cells > 2e9 || (nx + 1) * (ny + 1) > 100000000) {
        fail(EXIT_USAGE,
             "--size was given '%s', but takes N or NXxNYxNZ, such as 256 or 301x37x515, with two "
             "billion cells at most. For more, use --scaling weak.",
             text);
    }
    return (struct size){nx, ny, nz, format_short("%" PRId64 "x%" PRId64 "x%" PRId64, nx, ny, nz)};
}

void solver_set_up(struct bench_case *c, int64_t given, bool is_ring, int64_t lanes) {
    struct solver *own = c->data;
    const struct share share = job_share(solver_total(c, given), is_ring);
    c->stands_by = share.count == 0;
    const bool on_cpu = is_cpu(&c->device);
    const int threads = chosen_or(c->threads, on_cpu ? omp_get_max_threads() : GPU_THREADS);
    const int64_t filling =
        (int64_t)TEAMS_FOR_EACH * chosen_or(c->device.gpu.multiprocessors, USUAL_MULTIPROCESSORS);
    const int64_t useful = larger(divide_up(share.count * lanes, threads), 1);
    const int teams = chosen_or(c->teams, on_cpu ? 1 : smaller(filling, useful));
    own->job = (struct job){c->device.number, share, &c->proof, teams, threads, is_by_address(c)};
    const char *obstacle = own->job.by_address ? job_obstacle_to_addresses(&c->device) : NULL;
    if (obstacle) {
        case_stop(c, SKIPPED, "%s", obstacle);
    }
}

static void poison(struct bench_case *c) {
    struct job *job = &((struct solver *)c->data)->job;
    job->copy_seconds = job->message_seconds = job->solves = 0;
}

static solver_function *solve;

static void launch(struct bench_case *c) {
    ((struct solver *)c->data)->job.solves++;
    if (!c->variant->in_cuda) {
        solve(c);
        return;
    }
    cuda_enter(c->device.context);
    solve(c);
    reference_finish(c);
    cuda_leave();
    c->proof.recorded++; /* solver_conclude says where */
}

int solver_main(const struct benchmark *described, solver_function *solver, int argc, char **argv) {
    static struct benchmark benchmark;
    benchmark = *described;
    benchmark.plan = plan;
    benchmark.poison = poison;
    benchmark.launch = launch;
    solve = solver;
    return job_main(&benchmark, argc, argv);
}

/* Ranks wait for each other, so their mean is what adds up to the solve's time. */
void solver_conclude(struct bench_case *c, const void *result) {
    struct solver *own = c->data;
    double seconds[] = {own->job.copy_seconds, own->job.message_seconds};
    job_sum(&own->job, seconds, COUNT_OF(seconds));
    const double to_ms = 1e3 / fmax(own->job.solves, 1) / job_ranks();
    own->copy_ms = seconds[0] * to_ms;
    own->message_ms = seconds[1] * to_ms;
    if (c->variant->in_cuda) {
        c->proof = driver_proof(device_address((void *)result, c->device.number), &c->device);
    }
}

void *solver_array(const struct bench_case *c, int64_t count) {
    void *array = allocate((size_t)count, sizeof(double));
    mapped_begin(array, (size_t)count * sizeof(double), c->device.number);
    return array;
}

void solver_free(const struct bench_case *c, void *array, int64_t count) {
    mapped_end(array, (size_t)count * sizeof(double), c->device.number);
    free(array);
}

void solver_require(struct check *check, const char *what, double error, double allowed) {
    if (check->passed && !(error <= allowed)) {
        check->passed = false;
        snprintf(check->note, sizeof check->note, "%s is %.3g, where %.3g is allowed", what, error,
                 allowed);
    }
}

static struct estimate reading(double value) {
    return estimate_of(&value, 1);
}

struct estimate solver_copy_ms(const struct bench_case *c, struct result *row) {
    (void)row;
    return reading(((const struct solver *)c->data)->copy_ms);
}

struct estimate solver_message_ms(const struct bench_case *c, struct result *row) {
    (void)row;
    return reading(((const struct solver *)c->data)->message_ms);
}

struct estimate solver_kernel_ms(const struct bench_case *c, struct result *row) {
    if (c->device_time.status != OK) {
        result_set(row, SKIPPED, "the kernels' own time is not known");
    }
    return estimate_scaled(c->device_time.estimate, 1e3);
}

/* The rest of the time. It has the copies that a runtime makes for a region's own clauses. */
struct estimate solver_launch_ms(const struct bench_case *c, struct result *row) {
    const struct solver *own = c->data;
    const double others = solver_kernel_ms(c, row).median + own->copy_ms + own->message_ms;
    return reading(fmax(c->outcomes[0].estimate.median * 1e3 - others, 0));
}
