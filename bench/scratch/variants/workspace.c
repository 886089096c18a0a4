/* The kernel of workspace.h, compiled for each number of elements that a team may work on. */
#include "bench/scratch/kernel.h"

/* A team's elements, and the threads that share each one. On a CPU a team is one plain loop. */
#define COLUMNS (IS_GPU_CODE ? GPU_COLUMNS : 1)
#define PARTS (IS_GPU_CODE ? WORKSPACE_THREADS / GPU_COLUMNS : 1)

/* A GPU's compiler knows that a private array is no matrix, but can't know that of a slice. So it
 * moves no load ahead of a store, and the kernel has to: this many at a time. */
enum { BATCH = 4 };

#define GPU_COLUMNS (FEW_COLUMNS_BYTES / (int)sizeof(real))
#define SHAPED(name) TYPED(name##_few)
#include "bench/scratch/workspace.h"
#undef GPU_COLUMNS
#undef SHAPED

#define GPU_COLUMNS MANY_COLUMNS
#define SHAPED(name) TYPED(name##_many)
#include "bench/scratch/workspace.h"

SCRATCH_KERNEL(TYPED(scratch_workspace), real) {
    const bool few = workspace_columns(length, k, sizeof(real)) < MANY_COLUMNS;
    (few ? TYPED(multiply_few) : TYPED(multiply_many))(m, n, k, a, b, c, length, workspace, device,
                                                       teams, threads, proof);
}
