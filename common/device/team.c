#include "common/device/team.h"

#include "common/device/resources.h"

int teams_for(int chosen, int64_t pieces, int device) {
    if (is_cpu(device_numbered(device))) {
        return chosen_or(chosen, smaller(pieces, omp_get_max_threads()));
    }
    /* With a team for each piece, the GPU hands them out as others finish. */
    return chosen_or(chosen, COMPILER_IS_GCC ? smaller(pieces, WARPS_WITH_KEPT_STACKS) : pieces);
}

int threads_for(int chosen, int device) {
    return chosen_or(chosen, COMPILER_IS_GCC || is_cpu(device_numbered(device)) ? 1 : TEAM_LANES);
}
