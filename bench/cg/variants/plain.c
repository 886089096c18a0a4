/* A first port: the textbook's six loops, each under one directive, inside a data region. */
#include "bench/cg/cg.h"

void cg_plain(struct system s, struct job *job) {
    const int row = s.row, plane = s.plane, end = s.end, n = end + plane, device = job->device;
    const double *k = s.conductivity, *d = s.d;
    double *x = s.x, *z = s.z, *p = s.p[0], *q = s.q;
    struct proof *proof = job->proof;
#pragma omp target data device(device) map(to : k[ : n], d[ : n], p[ : n]) map(x[ : n], z[ : n])   \
    map(alloc : q[ : n])
    for (int it = 0; it < ITERATIONS; it++) {
        const double beta = it ? ratio(s.rz[it], s.rz[it - 1]) : 0;
#pragma omp target teams distribute parallel for device(device) map(proof[ : 1])
        for (int i = plane; i < end; i++) {
            p[i] = z[i] + beta * p[i];
            if (i == plane) {
                RECORD_PROOF(proof);
            }
        }
        cg_exchange(s, job, p, NULL);
#pragma omp target teams distribute parallel for device(device)
        for (int i = plane; i < end; i++) {
            q[i] = product(i, row, plane, k, p, 0, p);
        }
        double pq = 0, rz = 0;
#pragma omp target teams distribute parallel for device(device) reduction(+ : pq)
        for (int i = plane; i < end; i++) {
            pq += p[i] * q[i];
        }
        job_sum(job, &pq, 1);
        const double alpha = ratio(s.rz[it], pq);
#pragma omp target teams distribute parallel for device(device)
        for (int i = plane; i < end; i++) {
            x[i] += alpha * p[i];
        }
#pragma omp target teams distribute parallel for device(device)
        for (int i = plane; i < end; i++) {
            z[i] = corrected(z[i], alpha, q[i], d[i]);
        }
#pragma omp target teams distribute parallel for device(device) reduction(+ : rz)
        for (int i = plane; i < end; i++) {
            rz += z[i] * d[i] * z[i];
        }
        job_sum(job, &rz, 1);
        s.pq[it] = pq, s.rz[it + 1] = rz;
    }
}
