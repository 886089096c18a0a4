/* The same blocks in a bare kernel, whose teams start with no runtime to set up. */
#define BARE_TEAM HAS_BARE_KERNELS
#include "bench/spmv/block.h"

#if HAS_BARE_KERNELS
#include "common/application/tuned.h"

SPMV_KERNEL(TYPED(spmv_tuned), real) {
    const int64_t count = a->block_count;
    const struct block *blocks = a->blocks;
    real *parts = parts_for(a, device);
    UNPACK_CSR(a)
    TUNED_KERNEL(count, is_device_ptr(blocks, starts, indices, values, x, y, parts)) {
        struct block_memory memory;
        IN_TEAM_MEMORY(memory)
        if (tuned_team_starts(proof)) {
            multiply_block(blocks, starts, indices, values, x, y, parts, team_number(), &memory);
        }
    }
    TYPED(spmv_join_long_rows)(a, parts, y, device);
}
#endif
