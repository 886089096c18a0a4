/* The driver, for each way to spread a program over processes: one for all cases, a fresh one for
 * each (isolated.h), or MPI's ranks (mpi/ranks.h). */
#ifndef COMMON_DRIVER_H
#define COMMON_DRIVER_H

#include "common/driver/cases.h"

/* A function that is NULL leaves that step as a lone process takes it. */
struct processes {
    struct cases (*plan)(const struct options *options); /* opens the devices */
    void (*require_room)(const struct cases *cases);
    void (*measure)(struct bench_case *c);
    bool (*reports)(void); /* whether this process writes the rows */
    int (*end)(enum exit_code code);

    /* Ranks agree through these, which all of them call. They stop at the first failed case. */
    void (*barrier)(void);
    double (*largest)(double value);
    void (*worst)(struct result *result, bool takes_part);
};

int offbench_drive(const struct benchmark *benchmark, const struct processes *processes, int argc,
                   char **argv);

/* Calls `require`, which is like memory_require, for each case that says what it needs. */
void cases_require_room(const struct cases *cases,
                        void (*require)(const struct device *device, double host_bytes,
                                        double device_bytes, const char *what));

#endif
