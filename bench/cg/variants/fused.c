/* Six loops become two. A cell works out its neighbours' new p for itself, so the old p must last,
 * and two arrays take turns. Each sum still travels to the host and back. */
#include "bench/cg/cg.h"

void cg_fused(struct system s, struct job *job) {
    const int row = s.row, plane = s.plane, end = s.end, device = job->device;
    const double *k = s.conductivity, *d = s.d;
    double *x = s.x, *z = s.z, *q = s.q;
    struct proof *proof = job->proof;
    for (int it = 0; it < ITERATIONS; it++) {
        double *old = s.p[it % 2], *p = s.p[1 - it % 2], pq = 0, rz = 0;
        const double beta = it ? ratio(s.rz[it], s.rz[it - 1]) : 0;
        cg_exchange(s, job, z, old);
#pragma omp target teams distribute parallel for device(device) reduction(+ : pq) map(proof[ : 1])
        for (int i = plane; i < end; i++) {
            const double own = z[i] + beta * old[i], made = product(i, row, plane, k, z, beta, old);
            p[i] = own, q[i] = made;
            pq += own * made;
            if (i == plane) {
                RECORD_PROOF(proof);
            }
        }
        job_sum(job, &pq, 1);
        const double alpha = ratio(s.rz[it], pq);
#pragma omp target teams distribute parallel for device(device) reduction(+ : rz)
        for (int i = plane; i < end; i++) {
            const double next = corrected(z[i], alpha, q[i], d[i]);
            rz += next * d[i] * next;
            x[i] += alpha * p[i], z[i] = next;
        }
        job_sum(job, &rz, 1);
        s.pq[it] = pq, s.rz[it + 1] = rz;
    }
}
