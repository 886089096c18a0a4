#include "common/mpi/ranks.h"

#include "common/driver/driver.h"

static void (*start_mpi)(const struct options *);
static struct binding binding;

const struct binding *offbench_binding(void) {
    return &binding;
}

static struct cases plan(const struct options *options) {
    if (start_mpi) {
        start_mpi(options);
    } else {
        world_start();
    }
    binding = binding_choose(options->device);
    const struct cases cases = cases_plan((struct devices){&binding.device, 1});
    for (struct bench_case *c = cases.items; c < cases.items + cases.count; c++) {
        binding_describe(&binding, c);
    }
    return cases;
}

static void require_of_ranks(const struct device *device, double host_bytes, double device_bytes,
                             const char *what) {
    (void)device;
    binding_require_memory(&binding, host_bytes, device_bytes, what);
}

static void require_room(const struct cases *cases) {
    cases_require_room(cases, require_of_ranks);
}

static bool is_first_rank(void) {
    return world.rank == 0;
}

static void barrier(void) {
    MPI_Barrier(MPI_COMM_WORLD);
}

int offbench_mpi_main(const struct benchmark *benchmark, void (*start)(const struct options *),
                      int argc, char **argv) {
    const struct processes ranks = {.plan = plan,
                                    .require_room = require_room,
                                    .reports = is_first_rank,
                                    .end = world_end,
                                    .barrier = barrier,
                                    .largest = world_max,
                                    .worst = world_take_worst};
    start_mpi = start;
    world_fail_together();
    return offbench_drive(benchmark, &ranks, argc, argv);
}
