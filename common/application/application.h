/* An application kernel: one loop in several forms, beside CUDA. This adds to the driver what they
 * all do alike. docs/applications.md describes them. */
#ifndef COMMON_APPLICATION_H
#define COMMON_APPLICATION_H

#include "common/application/references.h"
#include "common/base/integers.h"
#include "common/offbench.h"

struct application {
    struct benchmark benchmark; /* without the steps of a case's life, but for a `tear_down` */
    struct work (*work)(const struct bench_case *c); /* `make` may give a more exact one */
    problem_maker *make;
    void (*launch)(struct bench_case *c); /* with CALL_KERNEL */
};

/* A case's `data`. */
struct application_case {
    struct problem *problem;
    void *output;
    any_function *kernel;
    struct work work;
    double part; /* of the work that a launch is to cover: less than 1 in the trial */
    bool failed;
};

int application_main(const struct application *application, int argc, char **argv);

/* That share of `count`, and at least 1. */
static inline int64_t part_of(double part, int64_t count) {
    return part < 1 ? (int64_t)ceil(part * (double)count) : count;
}

/* Calls the case's kernel, given its benchmark's signature and its arguments up to WHERE_TO_RUN. */
#define CALL_KERNEL(SIGNATURE, c, ...)                                                             \
    do {                                                                                           \
        typedef SIGNATURE(kernel_f32, float);                                                      \
        typedef SIGNATURE(kernel_f64, double);                                                     \
        any_function *kernel = ((struct application_case *)(c)->data)->kernel;                     \
        const int device = (c)->device.number;                                                     \
        if ((c)->type == F32) {                                                                    \
            ((kernel_f32 *)kernel)(__VA_ARGS__, device, (c)->teams, (c)->threads, &(c)->proof);    \
        } else {                                                                                   \
            ((kernel_f64 *)kernel)(__VA_ARGS__, device, (c)->teams, (c)->threads, &(c)->proof);    \
        }                                                                                          \
    } while (0)

#define DECLARE_BOTH_TYPES(SIGNATURE, name)                                                        \
    SIGNATURE(name##_f32, float);                                                                  \
    SIGNATURE(name##_f64, double);

#define DECLARE_OPENMP_KERNELS(SIGNATURE, program)                                                 \
    DECLARE_BOTH_TYPES(SIGNATURE, program##_host)                                                  \
    DECLARE_BOTH_TYPES(SIGNATURE, program##_plain)                                                 \
    DECLARE_BOTH_TYPES(SIGNATURE, program##_standard)                                              \
    DECLARE_BOTH_TYPES(SIGNATURE, program##_tuned)

/* For a variant's row, after its name and summary. */
#define IN_CUDA .reference = "CUDA", .obstacle = obstacle_to_reference, .in_cuda = true
#if HAS_PTX_KERNELS
#define PTX_KERNELS(name) .kernels = KERNELS(name), .obstacle = obstacle_to_tuned
#else
#define PTX_KERNELS(name) .obstacle = obstacle_to_tuned
#endif

const char *obstacle_to_tuned(const struct bench_case *c);

extern const struct metric bandwidth_metrics[], arithmetic_metrics[];

/* The place of the flag's value among `choices`, which end in NULL. Any other is a usage error. */
int case_choice(const struct bench_case *c, const char *flag, const char *const *choices);

#endif
