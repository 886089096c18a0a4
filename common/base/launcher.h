/* What an MPI launcher tells a process through its environment, before MPI_Init. */
#ifndef COMMON_LAUNCHER_H
#define COMMON_LAUNCHER_H

/* The variables that hold a rank's number within its node, ending in NULL. The first one set wins.
 */
extern const char *const local_rank_variables[];

/* The first of those that is set, or NULL where no known launcher started this process. */
const char *local_rank_variable(void);

/* How many processes that launcher started, or 0 where it does not say. */
int launched_count(void);

/* This one's number among them. */
int launched_rank(void);

#endif
