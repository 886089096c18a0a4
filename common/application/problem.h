/* An application's inputs and the result that they must give. Making those takes far longer than
 * any kernel, so the cases of one size and type share them, and only read them. */
#ifndef COMMON_APPLICATION_PROBLEM_H
#define COMMON_APPLICATION_PROBLEM_H

#include "common/driver/benchmark.h"

enum { MOST_INPUTS = 5 };

/* Of one launch: the least that it must read and write, and its arithmetic. */
struct work {
    double input_bytes, output_bytes, flops;
};

struct problem {
    struct work work;
    void *inputs[MOST_INPUTS]; /* the device's addresses, once the problem is made */
    int64_t lengths[MOST_INPUTS];
    int64_t detail; /* for the benchmark's own use */

    int64_t outputs;
    bool in_integers; /* they are int32_t, and not of the case's type */
    void *expected;
    double *allowed; /* the error of each; NULL where there may be none */

    size_t input_bytes[MOST_INPUTS];
    struct bench_case made_for;
    struct problem *next;
    int users;
    bool doubted;
};

typedef void problem_maker(struct bench_case *c, struct problem *problem);

/* For a maker: host memory for it to fill. */
void *problem_input(struct problem *problem, int index, int64_t length, size_t item_bytes);
void *problem_expect(struct problem *problem, int64_t outputs);
int32_t *problem_expect_integers(struct problem *problem, int64_t outputs);
double *problem_allow_errors(struct problem *problem);

size_t problem_output_size(const struct problem *problem); /* of one */

/* The case's, made if need be. NULL if the maker stopped the case. */
struct problem *problem_take(struct bench_case *c, struct work work, problem_maker *make);

/* One that a wrong kernel may have written to is made again for the next case. */
void problem_leave(struct problem *problem, bool doubted);

/* How many bits whole numbers may have, for that many of them to add up exactly in any order. */
int exact_bits(enum element type, int64_t terms);

/* Random whole numbers of up to `bits` bits and either sign, but never 0. */
void fill_whole(enum element type, void *array, int64_t count, uint64_t seed, int bits);

#endif
