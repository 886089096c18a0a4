/* A solve's part in its job: its share of the work, and what it exchanges with other ranks.
 *
 * job.c is compiled with MPI for NAME-mpi, and without it for NAME, which is then the only rank.
 */
#ifndef COMMON_SOLVER_JOB_H
#define COMMON_SOLVER_JOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NO_RANK = -1, MOST_HALOS = 10 };

/* Of things in a row, such as planes. With more ranks than things, the last ranks have none. */
struct share {
    int64_t first, count, total;
    int below, above; /* the ranks with the neighbouring shares */
};

/* Some mapped doubles go to one rank, and as many come from another. */
struct halo {
    double *out, *in;
    int64_t count;
    int to, from;
};

struct job {
    int device;
    struct share share;
    struct proof *proof;
    int teams, threads; /* for kernels that choose their own geometry */
    bool by_address;    /* MPI is given the device's addresses */

    /* Since the samples began. Time that a kernel hides is not counted. */
    double copy_seconds, message_seconds;
    int solves;

    struct halo halos[MOST_HALOS]; /* those that are on their way */
    int halo_count;
};

int job_ranks(void);

/* In a ring, the ends are neighbours, unless one rank has both. */
struct share job_share(int64_t total, bool is_ring);

/* Every rank calls each of the rest. Kernels that touch none of the halos may run in between. */
void job_start_halos(struct job *job, const struct halo *halos, int count);
void job_finish_halos(struct job *job);
void job_exchange(struct job *job, const struct halo *halos, int count);

/* Each value becomes the sum over all ranks. The second is for one that is mapped. */
void job_sum(struct job *job, double *values, int count);
void job_sum_on_device(struct job *job, double *value);

void job_fetch(struct job *job, void *words, int64_t count); /* of 8 bytes */

/* The driver's entry, with ranks if this is NAME-mpi. */
struct benchmark;
int job_main(const struct benchmark *benchmark, int argc, char **argv);

/* Why MPI can't take this device's addresses, or NULL. */
struct device;
const char *job_obstacle_to_addresses(const struct device *device);

#endif
