#include "common/device/team.h"

#include "common/device/resources.h"

enum {
    THREADS_A_MULTIPROCESSOR = 2048,
    /* libgomp gives each warp a stack of 128 KiB, and keeps them between launches up to 128 MiB. */
    WARPS_WITH_KEPT_STACKS = 1024,
};

int resident_teams(int device) {
    const struct device *found = device_numbered(device);
    if (is_cpu(found)) {
        return omp_get_max_threads();
    }
    return COMPILER_IS_GCC || !found->gpu.multiprocessors
               ? WARPS_WITH_KEPT_STACKS
               : found->gpu.multiprocessors * (THREADS_A_MULTIPROCESSOR / TEAM_LANES);
}

/* With a team for each piece, the GPU hands them out as others finish. */
int teams_for(int chosen, int64_t pieces, int device) {
    const bool few = COMPILER_IS_GCC || is_cpu(device_numbered(device));
    return chosen_or(chosen, few ? smaller(pieces, resident_teams(device)) : pieces);
}

int threads_for(int chosen, int device) {
    return chosen_or(chosen, COMPILER_IS_GCC || is_cpu(device_numbered(device)) ? 1 : TEAM_LANES);
}
