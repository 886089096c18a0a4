/* The scratch array is the team's, and its lanes work on each product together. */
#include "bench/batched/group.h"

BATCHED_KERNEL(TYPED(batched_standard), real) {
    const int64_t groups = divide_up(count, products_in_group(side));
    TEAMS_KERNEL(groups, is_device_ptr(a, b, c) map(proof[:1])) {
        struct operands memory;
        IN_TEAM_MEMORY(memory)
        FOR_TEAM_PIECES(group, groups) {
            multiply_group(count, side, a, b, c, group, &memory);
            RECORD_TEAM_PROOF(group, proof)
        }
    }
}
