/* The two fused loops, on the CPU's threads. */
#include "bench/cg/cg.h"

void cg_host(struct system s, struct job *job) {
    for (int it = 0; it < ITERATIONS; it++) {
        double *old = s.p[it % 2], *p = s.p[1 - it % 2], pq = 0, rz = 0;
        const double beta = it ? ratio(s.rz[it], s.rz[it - 1]) : 0;
        cg_exchange(s, job, s.z, old);
#pragma omp parallel for simd reduction(+ : pq)
        for (int i = s.plane; i < s.end; i++) {
            p[i] = s.z[i] + beta * old[i];
            s.q[i] = product(i, s.row, s.plane, s.conductivity, s.z, beta, old);
            pq += p[i] * s.q[i];
        }
        job_sum(job, &pq, 1);
        const double alpha = ratio(s.rz[it], pq);
#pragma omp parallel for simd reduction(+ : rz)
        for (int i = s.plane; i < s.end; i++) {
            s.x[i] += alpha * p[i];
            s.z[i] = corrected(s.z[i], alpha, s.q[i], s.d[i]);
            rz += s.z[i] * s.d[i] * s.z[i];
        }
        job_sum(job, &rz, 1);
        s.pq[it] = pq, s.rz[it + 1] = rz;
    }
#pragma omp parallel
#pragma omp single
    RECORD_PROOF(job->proof);
}
