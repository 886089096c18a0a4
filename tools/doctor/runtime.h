/* The offload runtime that the probe links, and its CUDA plugin. */
#ifndef DOCTOR_RUNTIME_H
#define DOCTOR_RUNTIME_H

#include "tools/doctor/report.h"

enum family { OTHER_RUNTIME, LLVM, GOMP };

struct runtime {
    enum family family;
    const char *path;    /* NULL if the probe links no offload runtime that is known here */
    const char *missing; /* the libraries that the loader can't find, or "" */
    const char *libcuda; /* the name by which the runtime loads the driver library */
    bool supports_cuda;
};

/* Asks the loader, which for this runs no code of the probe or of its libraries. */
struct runtime runtime_of(const char *probe);

/* `libraries` is what the probe had loaded once OpenMP was up, or NULL if it never got there. */
void check_runtime(struct report *report, const struct runtime *runtime, const char *libraries,
                   bool needs_cuda);

#endif
