/* The steps of a case's life that the driver's files share. measure.c has their order. */
#ifndef COMMON_MEASURING_H
#define COMMON_MEASURING_H

#include <limits.h>

#include "common/driver/processes.h"

/* What a launch takes once its case has stopped: so long that any sampling ends. */
#define STOPPED_SECONDS ((double)INT_MAX)

/* The case under way. */
struct measuring {
    struct bench_case *c;
    const struct processes *processes;
};

/* Over all ranks, where there are several. A case stops on every rank if it has on any. */
double measuring_largest(const struct measuring *m, double value);
bool measuring_has_stopped(const struct measuring *m);

/* Looks for obstacles and sets the case up. measuring_end must follow if this returns true. */
bool measuring_begin(const struct measuring *m);
void measuring_end(const struct measuring *m);

/* One launch, and the untimed work before it. It lasts until the slowest rank is done. */
void measuring_prepare(const struct measuring *m);
double measuring_launch(const struct measuring *m);
double measuring_sample(void *measuring); /* both, as a function for sample_seconds */

/* Returns the seconds that it took. */
double measuring_warm_up(struct measuring *m, const struct sampling *sampling);

/* Nothing that ran before the poison can satisfy the check or the proof that judging goes by. */
void measuring_poison(const struct measuring *m);
struct result measuring_judge(const struct measuring *m, struct estimate seconds);

/* The same around samples, which also clears and fetches the proof. */
void measuring_before_samples(const struct measuring *m);
struct result measuring_after_samples(const struct measuring *m, struct estimate seconds);

/* Unless the user or the variant wants otherwise. affinity_release must follow. */
int measuring_bind(const struct measuring *m);

#endif
