/* One loop reads and writes each population once, and each population is an array of its own, so
 * that neighbouring threads read neighbouring words. The lattice's members are passed as scalars,
 * which takes no copy. lbm.c sends the outer planes while this works on the others. */
#include "bench/lbm/lbm.h"

void lbm_standard(struct lattice l, const double *from, double *to, int first, int end,
                  struct job *job) {
    const int nx = l.nx, ny = l.ny, planes = l.planes, below = l.below, above = l.above;
    const int64_t cells = l.cells;
    const double force = l.force;
    struct proof *proof = job->proof;
#if COMPILER_IS_GCC
    /* A team is one warp, with no `parallel`, which would take most of a millisecond to start. */
    enum { TEAMS = 1024, LANES = 32 };
#pragma omp target device(job->device) thread_limit(1) map(proof[ : 1])
#pragma omp teams distribute num_teams(TEAMS)
    for (int team = 0; team < TEAMS; team++) {
#pragma omp simd
        for (int lane = 0; lane < LANES; lane++) {
            for (int cell = first + team * LANES + lane; cell < end; cell += TEAMS * LANES) {
                update((struct lattice){nx, ny, planes, below, above, cells, force}, BY_POPULATION,
                       from, to, cell);
            }
        }
        if (team == 0 && first == 0 && end > 0) {
            RECORD_PROOF(proof);
        }
    }
#else
#pragma omp target teams distribute parallel for device(job->device) map(proof[ : 1])
    for (int cell = first; cell < end; cell++) {
        update((struct lattice){nx, ny, planes, below, above, cells, force}, BY_POPULATION, from,
               to, cell);
        if (cell == 0) {
            RECORD_PROOF(proof);
        }
    }
#endif
}
