/* Starting and ending MPI, and agreeing among the ranks. The functions that take options or
 * results also serve users' programs that have no `struct benchmark`. */
#ifndef COMMON_MPI_WORLD_H
#define COMMON_MPI_WORLD_H

#include <mpi.h>

#include "common/driver/options.h"
#include "common/output/results.h"

struct world {
    int rank, size;
    int local_rank, local_size; /* within the node */
};

extern struct world world; /* set by world_start */

/* From here on, `fail` on any ranks prints one message and ends them all. */
void world_fail_together(void);

/* That and options_parse, before MPI starts: --help and --list need no launcher. */
struct options world_options(const struct program *program, int argc, char **argv);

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

/* Only rank 0 writes the CSV. The others collect their rows and write nothing. */
struct results world_results_open(const char *csv);

/* Skips the case on every rank, and returns true, if any has an `obstacle` that is not NULL. */
bool world_skip(struct result *result, const char *obstacle);

/* Gives every rank the worst status of those that take part, with its reason and their largest
 * error. Where none does, nothing changes. */
void world_take_worst(struct result *result, bool takes_part);

/* result_judge, and then that. A rank that had no part in the case passes NULL for `proof`. */
void world_judge(struct result *result, const struct proof *proof, const struct check *check);

/* Ends the program with the case's reason, unless it is ok or skipped. Add its rows first. */
void world_stop_if_failed(const struct results *results, const struct result *result);

#endif
