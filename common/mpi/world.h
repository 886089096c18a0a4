/* Starting and ending MPI, and agreeing among the ranks. */
#ifndef COMMON_MPI_WORLD_H
#define COMMON_MPI_WORLD_H

#include <mpi.h>

#include "common/output/results.h"

struct world {
    int rank, size;
    int local_rank, local_size; /* within the node */
};

extern struct world world; /* set by world_start */

/* From here on, `fail` on any ranks prints one message and ends them all. */
void world_fail_together(void);

/* MPI_Init. Afterwards only rank 0 has a standard output. */
void world_start(void);

/* MPI_Finalize. Returns the worst of the ranks' codes, for main to return. */
int world_end(enum exit_code code);

/* Runs `work` on a second thread, which has MPI to itself until world_await. Open MPI moves a
 * non-blocking message only inside its own calls, so this is how one travels during a kernel. */
void world_in_background(void (*work)(void *context), void *context);
void world_await(void);

/* Every rank calls each of the rest. */

double world_max(double value);

/* Gives every rank the worst status of those that take part, with its reason and their largest
 * error. Where none does, nothing changes. */
void world_take_worst(struct result *result, bool takes_part);

#endif
