/* Sampling a case in turns with its control, so that whatever slows the machine slows both. */
#ifndef COMMON_TURNS_H
#define COMMON_TURNS_H

#include "common/driver/benchmark.h"

/* Turns in `min_time`. Short ones see the same machine on both sides. But a turn's first sample
 * runs with cold caches, so a turn with fewer than three samples goes on until it is a long one. */
enum { SHORT_TURNS = 32, LONG_TURNS = 8 };

/* What the control's turns showed. The figures are medians over them. */
struct turns {
    int control_launches;
    double control_seconds; /* of one launch */
    double ratio;           /* that time, over the case's in the turn before */
};

/* Like sample_seconds, for two cases that are warm. It returns the seconds of `c`. */
struct estimate sample_in_turns(const struct sampling *sampling, struct bench_case *c,
                                struct bench_case *control, struct turns *turns);

#endif
