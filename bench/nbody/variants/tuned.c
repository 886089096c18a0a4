/* The same tiles in a bare kernel, with the hardware's inverse root. */
#define BARE_TEAM HAS_BARE_KERNELS
#include "bench/nbody/tile.h"

#if HAS_BARE_KERNELS
#include "common/application/tuned.h"

NBODY_KERNEL(TYPED(nbody_tuned), real) {
    const int64_t tiles = divide_up(n, TILE);
    TUNED_KERNEL(tiles, is_device_ptr(bodies, pulls)) {
        real parts[TEAM_WARPS][TILE * AXES];
        IN_TEAM_MEMORY(parts)
        if (tuned_team_starts(proof)) {
            pull_tile(n, bodies, pulls, team_number(), parts);
        }
    }
}
#endif
