/* The same march in a bare kernel, whose teams start with no runtime to set up. */
#define BARE_TEAM HAS_BARE_KERNELS
#include "bench/stencil/march.h"

#if HAS_BARE_KERNELS
#include "common/application/tuned.h"

STENCIL_KERNEL(TYPED(stencil_tuned), real) {
    const int64_t tiles = count_tiles(nx, ny, nz);
    TUNED_KERNEL(tiles, is_device_ptr(in, out)) {
        if (tuned_team_starts(proof)) {
            march_tile((int)nx, (int)ny, (int)nz, in, out, (unsigned)team_number());
        }
    }
}
#endif
