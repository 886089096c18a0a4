/* overhead: the fixed cost of each OpenMP construct. */
#include <inttypes.h>

#include "bench/overhead/driver_launch.h"
#include "bench/overhead/first_use.h"

static const char *obstacle_to_polling(const struct bench_case *c) {
    return c->device.context && cuda_symbol("cuCtxSetFlags")
               ? NULL
               : "needs an NVIDIA GPU, with a driver for CUDA 12.1 or later";
}

static void set_up(struct bench_case *c) {
    struct regions *regions = c->data;
    mapped_begin(&regions->turns, sizeof regions->turns, c->device.number);
    mapped_send(&regions->turns, sizeof regions->turns, c->device.number);
    if (c->variant->obstacle == obstacle_to_polling) {
        cuda_poll_while_waiting(c->device.context);
    } else if (c->variant->library) {
        driver_launch_begin(c);
    }
}

/* There is no poison: the count holds only if every region ran, the timed ones last. */
static struct check check(struct bench_case *c) {
    struct regions *regions = c->data;
    void (*const launch)(struct bench_case *) = c->variant->launch;
    if (launch == run_first_use) {
        return first_use_check(c);
    }
    if (c->variant->library) {
        c->proof = driver_proof(device_address(&regions->turns, c->device.number), &c->device);
    } else if (launch != run_teams && launch != run_parallel && launch != run_reduction) {
        c->proof.teams = c->proof.teams > 0; /* GCC 12 answers for the last region that had teams */
    }
    mapped_fetch(&regions->turns, sizeof regions->turns, c->device.number);
    struct check check = {.passed = regions->turns == regions->started && regions->wrong == 0};
    if (regions->turns != regions->started) {
        check.error = (double)(regions->started - regions->turns) / (double)regions->started;
        append(check.note, sizeof check.note,
               "%" PRId64 " regions were started, but only the first %" PRId64 " ran in turn",
               regions->started, regions->turns);
    } else if (regions->wrong) {
        check.error = 1;
        append(check.note, sizeof check.note, "%" PRId64 " results came back wrong",
               regions->wrong);
    }
    return check;
}

static void tear_down(struct bench_case *c) {
    struct regions *regions = c->data;
    if (c->variant->library) {
        driver_launch_end();
    }
    mapped_end(&regions->turns, sizeof regions->turns, c->device.number);
}

static double regions_a_launch(const struct bench_case *c) {
    return c->variant->launch == run_nowait_chain ? CHAIN_LENGTH : 1;
}

// clang-format off
static const struct variant variants[] = {
    {"first-use", "a fresh process, from being loaded to the end of its first kernel", .launch = run_first_use, .obstacle = first_use_obstacle, .control = "", .unbound = true},
    {"target", "an empty target region", .launch = run_target},
    {"teams", "an empty target teams", .launch = run_teams},
    {"parallel", "the same, with an empty parallel inside", .launch = run_parallel},
    {"reduction", "a sum of 4096 numbers across teams, back on the host", .launch = run_reduction},
    {"map-1", "a target region that maps an array of 1 KiB, to and from", .launch = run_map_1},
    {"map-16", "the same with 16 arrays", .launch = run_map_16},
    {"nowait-chain", "each of 64 nowait regions that depend on the one before", .launch = run_nowait_chain, .obstacle = obstacle_to_nowait},
    {"driver-launch", "an empty kernel through the driver: the mark for the others", .launch = run_driver_launch, .obstacle = obstacle_unless_nvidia, .reference = "the driver", .library = true},
    {"target-unbound", "an empty target region, with the host free to move between CPUs", .launch = run_target, .obstacle = obstacle_unless_nvidia, .unbound = true},
    /* This changes how the device is waited for from then on, so it comes last. */
    {"target-polling", "an empty target region, with the host set to poll and not to sleep", .launch = run_target, .obstacle = obstacle_to_polling},
    {0},
};
// clang-format on

static const struct metric metrics[] = {{"us", "us", METRIC_TIME, 1e-6, regions_a_launch}, {0}};

static const struct benchmark overhead = {
    .name = "overhead",
    .purpose = "Times and checks regions that do next to nothing, beside the driver's launch.",
    .takes_geometry = true,
    .may_sleep = true,
    .variants = variants,
    .metrics = metrics,
    .data_size = sizeof(struct regions),
    .set_up = set_up,
    .check = check,
    .tear_down = tear_down,
    .control = "driver-launch",
};

int main(int argc, char **argv) {
    first_use_serve();
    return offbench_main(&overhead, argc, argv);
}
