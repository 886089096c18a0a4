/* Tiles that fill the GPU, and an inverse root made of multiplies and adds. */
#include "bench/nbody/tile.h"

NBODY_KERNEL(TYPED(nbody_standard), real) {
    const int64_t tiles = divide_up(n, TILE);
    TEAMS_KERNEL(tiles, is_device_ptr(bodies, pulls) map(proof[:1])) {
        real parts[TEAM_WARPS][TILE * AXES];
        IN_TEAM_MEMORY(parts)
        FOR_TEAM_PIECES(tile, tiles) {
            pull_tile(n, bodies, pulls, tile, parts);
            RECORD_TEAM_PROOF(tile, proof)
        }
    }
}
