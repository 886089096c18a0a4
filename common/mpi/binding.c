#include "common/mpi/binding.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/allocate.h"
#include "common/base/launcher.h"
#include "common/base/visible_gpus.h"
#include "common/memory/free.h"
#include "common/mpi/placement.h"
#include "common/mpi/world.h"

static struct device open_own(const char *request, int local_rank) {
    if (strcmp(request, "auto") != 0 && strcmp(request, "all") != 0) {
        return device_named(request);
    }
    const int count = omp_get_num_devices();
    const struct device device = count ? device_open(local_rank % count) : device_host();
    return device.kind == KIND_HOST ? device_host() : device;
}

void binding_open_early(const char *request) {
    const char *variable = local_rank_variable();
    uint64_t local_rank = 0;
    if (variable && read_whole(getenv(variable), 0, INT_MAX, &local_rank)) {
        open_own(request, (int)local_rank);
    }
}

/* An MPI that can't talk to the launcher makes each process a world of its own, without a word. */
static void require_one_world(void) {
    if (world.size == 1 && launched_count() > 1) {
        fail(
            EXIT_USAGE,
            "the launcher started %d ranks, but MPI sees this one alone. Use the mpirun of the MPI "
            "that built this, or give srun the --mpi that suits it: pmix for Open MPI, pmi2 for "
            "MPICH.",
            launched_count());
    }
}

static struct placement *gather_placements(const struct device *device) {
    const struct placement mine = placement_of(device);
    struct placement *placements = allocate((size_t)world.size, sizeof *placements);
    MPI_Allgather(&mine, sizeof mine, MPI_BYTE, placements, sizeof mine, MPI_BYTE, MPI_COMM_WORLD);
    return placements;
}

typedef bool likeness(const struct placement *, const struct placement *);

/* How many of the ranks below `end` are like this one. */
static int count_like(const struct placement *placements, int end, int rank, likeness *alike) {
    int count = 0;
    for (int other = 0; other < end; other++) {
        count += alike(&placements[rank], &placements[other]);
    }
    return count;
}

static bool is_first(const struct placement *placements, int rank, likeness *alike) {
    return count_like(placements, rank, rank, alike) == 0;
}

static void require_one_kind(const struct placement *placements) {
    for (int rank = 1; rank < world.size; rank++) {
        if (placements[rank].device.is_host != placements[0].device.is_host) {
            const int without = placements[0].device.is_host ? 0 : rank;
            fail(EXIT_NO_DEVICE,
                 "every rank needs a device, but rank %d on %s sees none while rank %d does. Run "
                 "doctor there for details, or use --device host.",
                 without, placements[without].host, rank - without);
        }
    }
}

static void print_map(const struct placement *placements) {
    for (int rank = 0; rank < world.size; rank++) {
        const struct device *device = &placements[rank].device;
        const struct short_text identity = placement_identity(&placements[rank]);
        say("rank %d on %s: device %s, %s%s%s", rank, placements[rank].host, device->label,
            device->name, identity.text[0] ? ", " : "", identity.text);
    }
}

/* Looks at the node whose lowest rank is `first`. A GPU of no known identity counts as unshared. */
static void warn_of_idle_devices(const struct placement *placements, int first) {
    int ranks = 0, used = 0;
    for (int rank = first; rank < world.size; rank++) {
        if (same_node(&placements[first], &placements[rank])) {
            ranks++;
            used += is_first(placements, rank, same_device);
        }
    }
    const int idle = placements[first].devices_in_node - used;
    if (ranks > used && idle > 0) {
        say("warning: on %s, %d ranks share %d %s%s while %d stand%s idle. Leave out --device N, "
            "and check %s and the scheduler's GPU binding.",
            placements[first].host, ranks, used, placements[first].uuid[0] ? "GPU" : "device",
            used == 1 ? "" : "s", idle, idle == 1 ? "s" : "",
            placements[first].variable.text[0] ? placements[first].variable.text : NVIDIA_LIST);
    }
}

struct binding binding_choose(const char *request) {
    require_one_world();
    struct binding binding = {.device = open_own(request, world.local_rank)};
    cuda_poll_while_waiting(binding.device.context);
    struct placement *placements = gather_placements(&binding.device);
    require_one_kind(placements);
    if (world.rank == 0 && binding.device.is_host && strcmp(request, "host") != 0) {
        say("OpenMP sees no usable device, so the ranks run on the host. Run doctor for details.");
    }
    if (world.rank == 0) {
        print_map(placements);
    }
    binding.sharers = count_like(placements, world.size, world.rank, same_device);
    for (int rank = 0; rank < world.size; rank++) {
        const bool starts_node = is_first(placements, rank, same_node);
        binding.nodes += starts_node;
        binding.devices += is_first(placements, rank, same_device);
        binding.uncertain |= !is_first(placements, rank, may_share_device);
        if (starts_node && world.rank == 0) {
            warn_of_idle_devices(placements, rank);
        }
    }
    if (binding.uncertain && world.rank == 0) {
        say("some ranks' GPUs have no known identity, so the rows give no count of GPUs.");
    }
    free(placements);
    return binding;
}

void binding_describe(const struct binding *binding, struct bench_case *c) {
    const bool on_gpus = binding->device.kind == KIND_GPU;
    c->ranks = world.size;
    if (on_gpus && !binding->uncertain) {
        case_param(c, "gpus=%d", binding->devices);
    }
    if (binding->nodes > 1) {
        case_param(c, "nodes=%d", binding->nodes);
    }
    if (binding->uncertain) {
        case_note(c, "the GPUs of %d ranks could not be told apart: scaling is unproven",
                  world.size);
    } else if (on_gpus && binding->devices < world.size) {
        case_note(c, "%d ranks share %d GPU%s: not scaling", world.size, binding->devices,
                  binding->devices == 1 ? "" : "s");
    } else if (!on_gpus && binding->nodes < world.size) {
        case_note(c, "%d ranks share the CPU: not scaling", world.size);
    }
}

void binding_require_memory(const struct binding *binding, double host_bytes, double device_bytes,
                            const char *what) {
    const int sharers = binding->device.kind == KIND_GPU ? binding->sharers : world.local_size;
    memory_require(&binding->device, host_bytes * world.local_size, device_bytes * sharers, what);
    MPI_Barrier(MPI_COMM_WORLD); /* no rank allocates while another still looks */
}
