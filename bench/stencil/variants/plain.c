/* A thread for each cell. `collapse(3)` finds x, y and z by dividing, in 64 bits. */
#include "bench/stencil/kernel.h"

STENCIL_KERNEL(TYPED(stencil_plain), real) {
#pragma omp target teams distribute parallel for collapse(3) device(device) num_teams(teams)       \
    thread_limit(threads) is_device_ptr(in, out) map(proof[ : 1])
    for (int64_t z = 0; z < nz; z++) {
        for (int64_t y = 0; y < ny; y++) {
            for (int64_t x = 0; x < nx; x++) {
                update_cell(nx, ny, nz, in, out, x, y, z);
                if (x == 0 && y == 0 && z == 0) {
                    RECORD_PROOF(proof);
                }
            }
        }
    }
}
