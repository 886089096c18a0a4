/* What the `tuned` application kernels share. Such a file defines BARE_TEAM before any header. */
#ifndef COMMON_APPLICATION_TUNED_H
#define COMMON_APPLICATION_TUNED_H

#include "common/application/kernel.h"

/* A bare kernel with a team of TEAM_LANES threads for each piece. */
#define TUNED_KERNEL(pieces, clauses)                                                              \
    (void)teams, (void)threads;                                                                    \
    BARE_KERNEL((int)(pieces), TEAM_LANES, device(device) map(proof[:1]) clauses)

BEGIN_DECLARE_TARGET
/* Records the proof, and says whether the kernel got the threads that it needs. */
ALWAYS_INLINE bool tuned_team_starts(struct proof *proof) {
    RECORD_BARE_PROOF(proof, TEAM_LANES)
    return RUNS_BARE_CODE && thread_count() == TEAM_LANES;
}

/* True in the team that gets here last, which then sees all that the others wrote before. The
 * counter starts as 0, and is left so. */
ALWAYS_INLINE bool is_last_team(int *counter) {
    device_fence();
    team_barrier();
    const bool last =
        thread_number() == 0 && __atomic_add_fetch(counter, 1, __ATOMIC_RELAXED) == team_count();
    if (last) {
        *counter = 0;
        device_fence();
    }
    return any_in_team(last);
}
END_DECLARE_TARGET

#endif
