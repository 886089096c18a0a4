/* One launch of a case's variant, and the untimed calls around it. */
#ifndef COMMON_LAUNCH_H
#define COMMON_LAUNCH_H

#include <limits.h>

#include "common/driver/benchmark.h"

/* What a launch takes once its case has stopped: so long that any sampling ends. */
#define STOPPED_SECONDS ((double)INT_MAX)

/* For a kernel that did not build, the build links a stand-in that calls this and returns 0. It
 * ends the program with the compiler's error, unless missing_kernel_error has been called. */
void kernel_is_missing(const char *error);

/* The error of a stand-in that was called since the last call of this, or NULL. */
const char *missing_kernel_error(void);

/* Stops the case, and returns true, if it has just called such a stand-in. */
bool case_stop_if_kernel_missing(struct bench_case *c);

/* Likewise if an ARRAY_INPUT has changed, and `prepare` does not put it back. */
bool case_stop_if_input_changed(struct bench_case *c);

/* Calls one of the benchmark's functions, unless it is NULL. */
void case_call(struct bench_case *c, void (*step)(struct bench_case *));

void case_poison(struct bench_case *c);
void case_prepare(struct bench_case *c);  /* the untimed work before each launch */
double case_launch(struct bench_case *c); /* returns the seconds of the slowest rank */
double case_sample(void *bench_case);     /* the last two, as a function for sample_seconds */

/* Under MPI, every rank calls these two. A case stops on every rank if it has on any. */
double ranks_largest(const struct bench_case *c, double value);
bool ranks_have_stopped(struct bench_case *c);

bool case_is_on_ranks(const struct bench_case *c);

#endif
