/* The fused loops, with their sums kept on the device, where the next kernel works out alpha or
 * beta. No launch copies anything. Each team reduces its own part and adds that with an atomic,
 * which is faster than a reduction over the teams. GCC has standard_gcc.c. */
#include "bench/cg/cg.h"

void cg_standard(struct system s, struct job *job) {
    const int row = s.row, plane = s.plane, end = s.end;
    const int device = job->device, teams = job->teams, threads = job->threads;
    const double *k = s.conductivity, *d = s.d;
    double *x = s.x, *z = s.z, *q = s.q;
    struct proof *proof = job->proof;
    for (int it = 0; it < ITERATIONS; it++) {
        double *old = s.p[it % 2], *p = s.p[1 - it % 2], *pq = s.pq + it, *next_rz = s.rz + it + 1;
        const double *rz = s.rz + it, *last_rz = it ? rz - 1 : rz; /* At first, the old p is 0. */
        cg_exchange(s, job, z, old);
#pragma omp target teams device(device) num_teams(teams) thread_limit(threads) map(proof[ : 1])
        {
            const double beta = ratio(*rz, *last_rz);
            double sum = 0;
#pragma omp distribute parallel for reduction(+ : sum)
            for (int i = plane; i < end; i++) {
                const double own = z[i] + beta * old[i],
                             made = product(i, row, plane, k, z, beta, old);
                p[i] = own, q[i] = made;
                sum += own * made;
                if (i == plane) {
                    RECORD_PROOF(proof);
                }
            }
#pragma omp atomic
            *pq += sum;
        }
        job_sum_on_device(job, pq);
#pragma omp target teams device(device) num_teams(teams) thread_limit(threads)
        {
            const double alpha = ratio(*rz, *pq);
            double sum = 0;
#pragma omp distribute parallel for reduction(+ : sum)
            for (int i = plane; i < end; i++) {
                const double own = d[i], moved = x[i] + alpha * p[i];
                const double next = corrected(z[i], alpha, q[i], own);
                x[i] = moved, z[i] = next;
                sum += next * own * next;
            }
#pragma omp atomic
            *next_rz += sum;
        }
        job_sum_on_device(job, next_rz);
    }
    job_fetch(job, s.rz, ITERATIONS + 1);
    job_fetch(job, s.pq, ITERATIONS);
}
