/* footprint: device memory at each step of a program's life, on every GPU of the node. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "bench/footprint/rows.h"
#include "common/base/launcher.h"
#include "common/driver/isolated.h"
#include "common/offbench.h"

enum { COPIES = 2 }; /* of the block, on the host or among the devices, at most */

static int twin_error;

/* Slurm and Flux give a local rank to single tasks too, and Slurm to batch scripts. */
static bool is_a_rank(void) {
    const char *variable = local_rank_variable(), *tasks = getenv("SLURM_STEP_NUM_TASKS");
    if (variable && strcmp(variable, "FLUX_TASK_LOCAL_ID") == 0) {
        return launched_count() > 1;
    }
    return variable &&
           (strcmp(variable, "SLURM_LOCALID") != 0 || (tasks && strcmp(tasks, "1") != 0));
}

static void become_mpi_twin(char **argv) {
    char path[PATH_MAX] = "";
    if (readlink("/proc/self/exe", path, sizeof path - 1) > 0) {
        append(path, sizeof path, "-mpi");
        child_restore_cpus();
        execv(path, argv);
    }
    twin_error = errno;
}

static void before_main(int argc, char **argv) {
    if (is_a_rank()) {
        become_mpi_twin(argv);
    }
    child_prepare(argc, argv);
    if (child_record()) {
        trace_prepare();
    }
}
RUN_BEFORE_OFFLOAD_RUNTIME(before_main);

static bool plan(struct bench_case *c) {
    const char *modifier = case_flag(c, "--modifier");
    if (twin_error) {
        fail(EXIT_USAGE,
             "a launcher started this (%s is set), but footprint-mpi, which should lie beside it, "
             "could not be run: %s. Build where there is an MPI, or run without a launcher.",
             local_rank_variable(), strerror(twin_error));
    }
    if (modifier && strcmp(modifier, "none") != 0 && strcmp(modifier, "present") != 0) {
        fail(EXIT_USAGE, "--modifier was given '%s', but takes none, present or both.", modifier);
    }
    return true;
}

static struct bytes_needed bytes_needed(const struct bench_case *c) {
    const double bytes = (double)c->size.n;
    return (struct bytes_needed){COPIES * bytes, (is_cpu(&c->device) ? COPIES : 1) * bytes};
}

static void set_up(struct bench_case *c) {
    record_of(c)->block = block_new(c->size.n, c->seed);
}

static void report(const struct bench_case *c, struct result row, struct results *results) {
    report_record(results, row, record_of(c), case_metrics(c));
}

static const struct metric misplaced[] = {{"misplaced_mib", "MiB", METRIC_READING}, {0}},
                           kept[] = {{"kept_mib", "MiB", METRIC_READING}, {0}},
                           stopped[] = {{"stopped", "flag", METRIC_READING}, {0}};

// clang-format off
static const struct variant variants[] = {
    {"device", "work on device(n) alone: is any other GPU touched?", .launch = run_device, .metrics = stray_metrics},
    {"map-before-select", "data mapped before omp_set_default_device", .launch = run_map_before_select, .metrics = misplaced},
    {"pool", "blocks of several sizes, mapped and freed: what comes back?", .launch = run_pool, .metrics = kept},
    {"not-present", "an update of data that was never mapped", .launch = run_not_present, .metrics = stopped},
    {"openacc", "the first scenario in OpenACC", .launch = run_openacc, .metrics = stray_metrics},
    {0},
};
// clang-format on

static const struct flag flags[] = {
    {"--modifier", "none,present", "of not-present's update (default: both)",
     .usual = "none,present", .role = FLAG_SWEPT, .only_for = "not-present"},
    {0},
};

static const struct benchmark footprint = {
    .name = "footprint",
    .purpose = "Shows this process's memory on every GPU of the node, at each step of a\n"
               "program's life. Under mpirun or srun, it shows each rank's.",
    .default_sizes = DEFAULT_SIZE,
    .size_help = "bytes to map, such as 4KiB or 1GiB (default: " DEFAULT_SIZE ")",
    .read_size = size_in_bytes,
    .flags = flags,
    .variants = variants,
    .metrics = step_metrics,
    .data_size = sizeof(struct record),
    .plan = plan,
    .bytes_needed = bytes_needed,
    .set_up = set_up,
    .check = record_check,
    .tear_down = record_tear_down,
    .explain_death = explain_stop,
    .report = report,
};

int main(int argc, char **argv) {
    return offbench_isolated_main(&footprint, argc, argv);
}
