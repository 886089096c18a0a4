/* The same groups in a bare kernel, whose teams start with no runtime to set up. */
#define BARE_TEAM HAS_BARE_KERNELS
#include "bench/batched/group.h"

#if HAS_BARE_KERNELS
#include "common/application/tuned.h"

BATCHED_KERNEL(TYPED(batched_tuned), real) {
    const int64_t groups = divide_up(count, products_in_group(side));
    TUNED_KERNEL(groups, is_device_ptr(a, b, c)) {
        struct operands memory;
        IN_TEAM_MEMORY(memory)
        if (tuned_team_starts(proof)) {
            multiply_group(count, side, a, b, c, team_number(), &memory);
        }
    }
}
#endif
