/* The rows, shared among the CPU's threads. */
#include "bench/stencil/kernel.h"

STENCIL_KERNEL(TYPED(stencil_host), real) {
    HOST_PARALLEL_FOR(collapse(2))
    for (int64_t z = 0; z < nz; z++) {
        for (int64_t y = 0; y < ny; y++) {
            for (int64_t x = 0; x < nx; x++) {
                update_cell(nx, ny, nz, in, out, x, y, z);
            }
            if (y == 0 && z == 0) {
                RECORD_PROOF(proof);
            }
        }
    }
}
