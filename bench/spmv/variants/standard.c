/* Teams take equal numbers of entries, and not of rows. */
#include "bench/spmv/block.h"

SPMV_KERNEL(TYPED(spmv_standard), real) {
    const int64_t count = a->block_count;
    const struct block *blocks = a->blocks;
    real *parts = parts_for(a, device);
    UNPACK_CSR(a)
    TEAMS_KERNEL(count,
                 is_device_ptr(blocks, starts, indices, values, x, y, parts) map(proof[:1])) {
        struct block_memory memory;
        IN_TEAM_MEMORY(memory)
        FOR_TEAM_PIECES(b, count) {
            multiply_block(blocks, starts, indices, values, x, y, parts, b, &memory);
            RECORD_TEAM_PROOF(b, proof)
        }
    }
    TYPED(spmv_join_long_rows)(a, parts, y, device);
}
