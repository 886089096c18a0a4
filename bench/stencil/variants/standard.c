/* Each lane marches along z. It divides once for many cells, and has several loads on their way. */
#include "bench/stencil/march.h"

STENCIL_KERNEL(TYPED(stencil_standard), real) {
    const int64_t tiles = count_tiles(nx, ny, nz);
    teams = teams_for(teams, tiles, device);
    threads = threads_for(threads, device);
#pragma omp target teams device(device) num_teams(teams) thread_limit(threads)                     \
    is_device_ptr(in, out) map(proof[ : 1])
    FOR_TEAM_PIECES(tile, tiles) {
        march_tile((int)nx, (int)ny, (int)nz, in, out, (unsigned)tile);
        RECORD_TEAM_PROOF(tile, proof)
    }
}
