/* A first port: the textbook's two loops and the CPU's layout, each loop under one directive. The
 * data region is in lbm.c. Neighbouring threads read words that lie 152 bytes apart. */
#include "bench/lbm/lbm.h"

void lbm_plain(struct lattice l, const double *from, double *to, int first, int end,
               struct job *job) {
    struct proof *proof = job->proof;
#pragma omp target teams distribute parallel for device(job->device) map(to : l)
    for (int cell = first; cell < end; cell++) {
        pull(l, BY_CELL, from, cell, to + (int64_t)cell * Q);
    }
#pragma omp target teams distribute parallel for device(job->device) map(to : l) map(proof[ : 1])
    for (int cell = first; cell < end; cell++) {
        collide(l.force, to + (int64_t)cell * Q);
        if (cell == 0) {
            RECORD_PROOF(proof);
        }
    }
}
