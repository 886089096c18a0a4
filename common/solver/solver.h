/* What the whole applications share: their flags, their rows, and the way to their CUDA. */
#ifndef COMMON_SOLVER_H
#define COMMON_SOLVER_H

#include "common/application/references.h"
#include "common/offbench.h"
#include "common/solver/job.h"

/* An application's `data` starts with this. */
struct solver {
    struct job job;
    double copy_ms, message_ms; /* of one solve */
};

/* With --scaling and --halos, and with --scaling alone. */
extern const struct flag solver_flags[];
#define SOLVER_FLAGS_WITHOUT_HALOS (solver_flags + 1)

/* For a benchmark's table. The rate is over the whole solve, and the other rows divide its time. */
// clang-format off
#define SOLVER_METRICS(unit, scale, work)                                                          \
    {"rate", unit, METRIC_RATE, scale, work},                                                      \
    {"kernel_ms", "ms", METRIC_READING, .heading = "kernels ms", .read = solver_kernel_ms, .is_late = true},  \
    {"launch_ms", "ms", METRIC_READING, .heading = "launches ms", .read = solver_launch_ms, .is_late = true}, \
    {"copy_ms", "ms", METRIC_READING, .heading = "copies ms", .read = solver_copy_ms},             \
    {"message_ms", "ms", METRIC_READING, .heading = "messages ms", .read = solver_message_ms}
// clang-format on

typedef struct estimate solver_reading(const struct bench_case *c, struct result *row);
solver_reading solver_kernel_ms, solver_launch_ms, solver_copy_ms, solver_message_ms;

/* For its variants' table. A first port has neither polling nor binding. */
#define SOLVED_BY(function) .kernels = {[F64] = (any_function *)(function)}
#define AS_FIRST_PORT .unbound = true, .may_sleep = true
#define SOLVER_CUDA(what)                                                                          \
    {"cuda-tuned", what, .reference = "CUDA", .obstacle = obstacle_to_reference, .in_cuda = true}

/* Supplies the benchmark's `plan`, `poison` and `launch`. `solver` runs one solve, and is called in
 * CUDA's context if the variant needs that. */
typedef void solver_function(struct bench_case *c);
int solver_main(const struct benchmark *described, solver_function *solver, int argc, char **argv);

struct size solver_read_grid(const char *text, enum element type); /* n, m and k are x, y and z */

/* How many things all ranks have together, where --size gives this many. */
int64_t solver_total(const struct bench_case *c, int64_t given);

/* Shares those out. `lanes` is the most threads that one of its kernels could use, for each thing.
 */
void solver_set_up(struct bench_case *c, int64_t given, bool is_ring, int64_t lanes);

/* At the start of a check. `result` is a mapped array, which shows where CUDA's work was. */
void solver_conclude(struct bench_case *c, const void *result);

/* Of 8-byte words: zeroed on the host, and unset on the case's device. */
void *solver_array(const struct bench_case *c, int64_t count);
void solver_free(const struct bench_case *c, void *array, int64_t count);

/* Fails the check unless `error` is at most `allowed`. Its first failure is the one reported. */
void solver_require(struct check *check, const char *what, double error, double allowed);

#endif
