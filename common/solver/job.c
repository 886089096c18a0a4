#include "common/solver/job.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "common/base/clock.h"
#include "common/base/integers.h"
#include "common/base/launcher.h"
#include "common/offbench.h"

#ifdef OFFBENCH_MPI
#include "common/mpi/ranks.h"
#include "common/mpi/transport.h"

int job_ranks(void) {
    return world.size ? world.size : 1;
}

static int own_rank(void) {
    return world.rank;
}

static void pass_messages(void *context) {
    const struct job *job = context;
    MPI_Request requests[2 * MOST_HALOS];
    for (int i = 0; i < job->halo_count; i++) {
        const struct halo it = job->halos[i];
        MPI_Irecv(it.in, (int)it.count, MPI_DOUBLE, it.from == NO_RANK ? MPI_PROC_NULL : it.from, i,
                  MPI_COMM_WORLD, &requests[i]);
        MPI_Isend(it.out, (int)it.count, MPI_DOUBLE, it.to == NO_RANK ? MPI_PROC_NULL : it.to, i,
                  MPI_COMM_WORLD, &requests[job->halo_count + i]);
    }
    // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not follow the loop
    MPI_Waitall(2 * job->halo_count, requests, MPI_STATUSES_IGNORE);
}

static void add_up(double *values, int count) {
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void start(const struct options *options) {
    binding_open_early(options->device);
    world_start();
}

int job_main(const struct benchmark *benchmark, int argc, char **argv) {
    return offbench_mpi_main(benchmark, start, argc, argv);
}

const char *job_obstacle_to_addresses(const struct device *device) {
    return is_cpu(device) ? NULL : gpu_awareness_problem(device);
}
#else
/* With one rank, nothing is ever sent. */
#define pass_messages(job) (void)(job)
#define add_up(values, count) (void)(values), (void)(count)
#define world_in_background(work, job) (void)(job)
#define world_await()

int job_ranks(void) {
    return 1;
}

static int own_rank(void) {
    return 0;
}

int job_main(const struct benchmark *benchmark, int argc, char **argv) {
    return offbench_main(benchmark, argc, argv);
}

const char *job_obstacle_to_addresses(const struct device *device) {
    (void)device;
    return NULL;
}

/* So the program needs no MPI library until a launcher starts several of it. */
static void become_rank(int argc, char **argv) {
    char path[PATH_MAX] = "";
    if (argc > 0 && launched_count() > 1 && !getenv("OFFBENCH_ALONE") &&
        readlink("/proc/self/exe", path, sizeof path - sizeof "-mpi") > 0) {
        append(path, sizeof path, "-mpi");
        execv(path, argv);
        fail(EXIT_USAGE,
             "%d ranks were started, but %s can't run: %s. Load an MPI module and build again, or "
             "set OFFBENCH_ALONE=1 for each process to work by itself.",
             launched_count(), path, strerror(errno));
    }
}
RUN_BEFORE_OFFLOAD_RUNTIME(become_rank);
#endif

struct share job_share(int64_t total, bool is_ring) {
    const int working = (int)smaller(job_ranks(), total), rank = own_rank();
    struct share share = {total, 0, total, NO_RANK, NO_RANK};
    if (rank < working) {
        share.first = total / working * rank + smaller(rank, total % working);
        share.count = total / working + (rank < total % working);
        const bool wraps = is_ring && working > 1;
        share.below = rank > 0 ? rank - 1 : wraps ? working - 1 : NO_RANK;
        share.above = rank + 1 < working ? rank + 1 : wraps ? 0 : NO_RANK;
    }
    return share;
}

void job_fetch(struct job *job, void *words, int64_t count) {
    const double start = clock_now();
    mapped_fetch(words, (size_t)count * sizeof(double), job->device);
    job->copy_seconds += clock_now() - start;
}

static void send_to_device(struct job *job, double *values, int64_t count) {
    const double start = clock_now();
    mapped_send(values, (size_t)count * sizeof *values, job->device);
    job->copy_seconds += clock_now() - start;
}

static void take_halos(struct job *job, const struct halo *halos, int count) {
    job->halo_count = count;
    for (int i = 0; i < count; i++) {
        struct halo *it = &job->halos[i];
        *it = halos[i];
        if (job->by_address) {
            it->out = it->to == NO_RANK ? it->out : device_address(it->out, job->device);
            it->in = it->from == NO_RANK ? it->in : device_address(it->in, job->device);
        } else if (it->to != NO_RANK) {
            job_fetch(job, it->out, it->count);
        }
    }
}

static void hand_over_halos(struct job *job, double waiting_since) {
    job->message_seconds += clock_now() - waiting_since;
    for (int i = 0; i < job->halo_count; i++) {
        if (!job->by_address && job->halos[i].from != NO_RANK) {
            send_to_device(job, job->halos[i].in, job->halos[i].count);
        }
    }
}

/* A second thread has no CUDA context, so messages between addresses travel at the end. */
void job_start_halos(struct job *job, const struct halo *halos, int count) {
    if (job_ranks() > 1) {
        take_halos(job, halos, count);
        if (!job->by_address) {
            world_in_background(pass_messages, job);
        }
    }
}

void job_finish_halos(struct job *job) {
    if (job_ranks() > 1) {
        const double start = clock_now();
        if (job->by_address) {
            pass_messages(job);
        } else {
            world_await();
        }
        hand_over_halos(job, start);
    }
}

void job_exchange(struct job *job, const struct halo *halos, int count) {
    if (job_ranks() > 1) {
        take_halos(job, halos, count);
        const double start = clock_now();
        pass_messages(job);
        hand_over_halos(job, start);
    }
}

void job_sum(struct job *job, double *values, int count) { // NOLINT(*-non-const-parameter)
    if (job_ranks() > 1) {
        const double start = clock_now();
        add_up(values, count);
        job->message_seconds += clock_now() - start;
    }
}

void job_sum_on_device(struct job *job, double *value) {
    if (job_ranks() > 1) {
        job_fetch(job, value, 1);
        job_sum(job, value, 1);
        send_to_device(job, value, 1);
    }
}
