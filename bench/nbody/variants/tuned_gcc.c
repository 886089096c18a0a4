/* `tuned` under GCC: the same tiles, with the hardware's inverse root in inline PTX. */
#define PTX_IN_LANES HAS_SIMD_PTX
#include "bench/nbody/tile.h"

#if HAS_SIMD_PTX
NBODY_KERNEL(TYPED(nbody_tuned), real) {
    const int64_t tiles = divide_up(n, TILE);
    TEAMS_KERNEL(tiles, is_device_ptr(bodies, pulls) map(proof[:1])) {
        real parts[TEAM_WARPS][TILE * AXES];
        FOR_TEAM_PIECES(tile, tiles) {
            pull_tile(n, bodies, pulls, tile, parts);
            RECORD_TEAM_PROOF(tile, proof)
        }
    }
}
#endif
