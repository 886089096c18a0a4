/* Each lane marches along z. It divides once for many cells, and has several loads on their way. */
#include "bench/stencil/march.h"

STENCIL_KERNEL(TYPED(stencil_standard), real) {
    const int64_t tiles = count_tiles(nx, ny, nz);
    TEAMS_KERNEL(tiles, is_device_ptr(in, out) map(proof[:1]))
    FOR_TEAM_PIECES(tile, tiles) {
        march_tile((int)nx, (int)ny, (int)nz, in, out, (unsigned)tile);
        RECORD_TEAM_PROOF(tile, proof)
    }
}
