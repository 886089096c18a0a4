/* footprint under a launcher: each rank's memory on each GPU. Rank r maps r + 1 times the size. */
#include "bench/footprint/rows.h"
#include "common/base/visible_gpus.h"
#include "common/memory/free.h"
#include "common/mpi/ranks.h"

static struct trace before_the_case;
static MPI_Comm node;

RUN_BEFORE_OFFLOAD_RUNTIME(trace_prepare);

static void wait_for_all(void) {
    MPI_Barrier(MPI_COMM_WORLD);
}

static void start(const struct options *options) {
    if (options->sizes.count > 1) {
        fail(EXIT_USAGE, "--size was given %zu sizes, but ranks start only once. Give one.",
             options->sizes.count);
    }
    trace_step(&before_the_case, "before-mpi-init");
    world_start();
    trace_keep_in_step(wait_for_all);
    trace_step(&before_the_case, "after-mpi-init");
    /* Only the first rank to start saw the cards before any of them had a context. */
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, world.rank, MPI_INFO_NULL, &node);
    MPI_Allreduce(MPI_IN_PLACE, before_the_case.card_before, MOST_GPUS, MPI_DOUBLE, MPI_MIN, node);
}

/* Ranks differ in size, so each checks what all of those on its node need. */
static void approve(const struct bench_case *c, size_t count) {
    (void)count;
    const int sharers = offbench_binding()->sharers;
    const double own = (double)c->size.n * (world.rank + 1);
    double on_node = own;
    MPI_Allreduce(MPI_IN_PLACE, &on_node, 1, MPI_DOUBLE, MPI_SUM, node);
    MPI_Comm_free(&node);
    const bool shared = is_cpu(&c->device) || sharers == world.local_size;
    memory_require(&c->device, on_node, shared ? on_node : own * sharers,
                   format_short("size %s on %d ranks", c->given_size, world.size).text);
    wait_for_all();
}

static void set_up(struct bench_case *c) {
    record_of(c)->block = block_new(c->size.n * (world.rank + 1), c->seed);
    record_of(c)->trace = before_the_case;
}

static void launch(struct bench_case *c) {
    struct record *record = record_of(c);
    trace_step(&record->trace, "opened");
    trace_block(c, &openmp, c->device.number);
    find_strays(record, &c->device, true);
    if (!record->trace.per_process && record->trace.gpu_count) {
        case_note(c, "a GPU's figure is that of all its ranks together");
    }
}

/* Whether this rank is shown a single GPU, by bind-gpu or by the scheduler. */
static bool is_bound(const struct device *device) {
    const bool by_others = visible_count(AMD_LIST) == 1 || visible_count(INTEL_LIST) == 1;
    return visible_count(NVIDIA_LIST) == 1 || (!device->context && by_others);
}

static void report(const struct bench_case *c, struct result row, struct results *results) {
    const struct rank {
        struct device device;
        struct record record;
        bool bound;
    } own = {c->device, *record_of(c), is_bound(&c->device)};
    struct rank *ranks = allocate(world.rank == 0 ? (size_t)world.size : 1, sizeof *ranks);
    MPI_Gather(&own, sizeof own, MPI_BYTE, ranks, sizeof own, MPI_BYTE, 0, MPI_COMM_WORLD);
    for (int rank = 0; world.rank == 0 && rank < world.size; rank++) {
        struct result of_rank = row;
        of_rank.device = ranks[rank].device;
        append_item(of_rank.params, sizeof of_rank.params, " ",
                    format_short("bound=%s rank=%d", ranks[rank].bound ? "yes" : "no", rank).text);
        report_record(results, of_rank, &ranks[rank].record, stray_metrics);
    }
    free(ranks);
}

static const struct variant variants[] = {
    {"device", "each rank works on its own device alone", .launch = launch,
     .metrics = stray_metrics},
    {0},
};

static const struct benchmark footprint = {
    .name = "footprint",
    .purpose = "Under a launcher, shows each rank's memory on every GPU of its node, before and\n"
               "after MPI_Init and at each step after that. Try it with and without bind-gpu.",
    .default_sizes = DEFAULT_SIZE,
    .size_help = "bytes for rank 0; rank r maps r + 1 times that (default: " DEFAULT_SIZE ")",
    .read_size = size_in_bytes,
    .variants = variants,
    .metrics = step_metrics,
    .data_size = sizeof(struct record),
    .approve = approve,
    .set_up = set_up,
    .check = record_check,
    .tear_down = record_tear_down,
    .report = report,
};

int main(int argc, char **argv) {
    return offbench_mpi_main(&footprint, start, argc, argv);
}
