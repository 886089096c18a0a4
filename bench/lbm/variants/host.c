/* One fused loop on the CPU's threads, with each cell's populations side by side. */
#include "bench/lbm/lbm.h"

void lbm_host(struct lattice l, const double *from, double *to, int first, int end,
              struct job *job) {
#pragma omp parallel for
    for (int cell = first; cell < end; cell++) {
        update(l, BY_CELL, from, to, cell);
        if (cell == 0) {
            RECORD_PROOF(job->proof);
        }
    }
}
