#include "common/base/launcher.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

/* Slurm comes last: an mpirun or a Flux inside a job passes on the job's own SLURM_LOCALID. */
const char *const local_rank_variables[] = {
    "OMPI_COMM_WORLD_LOCAL_RANK", /* Open MPI */
    "MV2_COMM_WORLD_LOCAL_RANK",  /* MVAPICH 2 */
    "MVP_COMM_WORLD_LOCAL_RANK",  /* MVAPICH 3 and later */
    "MPI_LOCALRANKID",            /* MPICH and Intel MPI */
    "PALS_LOCAL_RANKID",          /* HPE's PALS */
    "FLUX_TASK_LOCAL_ID",
    "SLURM_LOCALID",
    NULL,
};

const char *local_rank_variable(void) {
    const char *const *name = local_rank_variables;
    while (*name && !getenv(*name)) {
        name++;
    }
    return *name;
}

static const struct launcher {
    const char *local_rank, *rank, *count;
} launchers[] = {
#define LAUNCHER(local_rank, rank, count) {#local_rank, #rank, #count},
#include "common/base/launchers.def"
};

static const struct launcher *launcher(void) {
    const char *variable = local_rank_variable();
    if (variable && strcmp(variable, "SLURM_LOCALID") == 0 && getenv("SLURM_PTY_PORT")) {
        return NULL; /* the shell of `srun --pty` may be one of many tasks, and start programs alone
                      */
    }
    for (size_t i = 0; variable && i < COUNT_OF(launchers); i++) {
        if (strcmp(variable, launchers[i].local_rank) == 0) {
            return &launchers[i];
        }
    }
    return NULL;
}

static int number_in(const char *variable) {
    const char *text = getenv(variable);
    uint64_t number = 0;
    return text && read_whole(text, 0, INT_MAX, &number) ? (int)number : 0;
}

int launched_count(void) {
    return launcher() ? number_in(launcher()->count) : 0;
}

int launched_rank(void) {
    return launcher() ? number_in(launcher()->rank) : 0;
}
