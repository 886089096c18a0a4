/* What the macros of offbench_kernel.h mean in the suite, which chooses a kernel's device and
 * geometry, and wants proof of where it ran. For typed files. */
#ifndef COMMON_MEASURED_H
#define COMMON_MEASURED_H

#include "common/base/integers.h"
#include "common/base/real.h"
#include "common/device/geometry.h"
#include "common/device/proof.h"

#define KERNEL(name, ...)                                                                          \
    void TYPED(name)(__VA_ARGS__, int device, USED_IN_CLAUSES int teams,                           \
                     USED_IN_CLAUSES int threads, struct proof *proof)

#define ON_HOST(name, ...) void TYPED(name)(__VA_ARGS__)

#define SUITE_DEVICE device(device)
#define SUITE_CLAUSES SUITE_DEVICE map(proof[:1])

/* For a kernel that leaves its geometry to the runtime. Without --teams and --threads these are 0,
 * which LLVM and GCC both take as no clause. */
#define SUITE_GEOMETRY num_teams(teams) SUITE_THREAD_LIMIT
#define SUITE_THREAD_LIMIT thread_limit(threads)

/* For one that has its own. */
#define SUITE_TEAMS(count) teams_for(teams, count, device)
#define SUITE_THREADS(count) threads_for(threads, count, device)

#define SUITE_PROOF(is_first)                                                                      \
    if (is_first) {                                                                                \
        RECORD_PROOF(proof);                                                                       \
    }

#endif
