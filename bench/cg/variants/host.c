/* The two fused loops, on the CPU's threads. Each row has a `simd` loop of its own, because Clang
 * 19 gets these sums wrong under a combined `parallel for simd`. */
#include "bench/cg/cg.h"

static double direct(struct system s, int first, double beta, const double *old, double *p) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = first; i < first + s.row; i++) {
        p[i] = s.z[i] + beta * old[i];
        s.q[i] = product(i, s.row, s.plane, s.conductivity, s.z, beta, old);
        sum += p[i] * s.q[i];
    }
    return sum;
}

static double descend(struct system s, int first, double alpha, const double *p) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = first; i < first + s.row; i++) {
        s.x[i] += alpha * p[i];
        s.z[i] = corrected(s.z[i], alpha, s.q[i], s.d[i]);
        sum += s.z[i] * s.d[i] * s.z[i];
    }
    return sum;
}

void cg_host(struct system s, struct job *job) {
    for (int it = 0; it < ITERATIONS; it++) {
        double *old = s.p[it % 2], *p = s.p[1 - it % 2], pq = 0, rz = 0;
        const double beta = it ? ratio(s.rz[it], s.rz[it - 1]) : 0;
        cg_exchange(s, job, s.z, old);
#pragma omp parallel for reduction(+ : pq)
        for (int first = s.plane; first < s.end; first += s.row) {
            pq += direct(s, first, beta, old, p);
        }
        job_sum(job, &pq, 1);
        const double alpha = ratio(s.rz[it], pq);
#pragma omp parallel for reduction(+ : rz)
        for (int first = s.plane; first < s.end; first += s.row) {
            rz += descend(s, first, alpha, p);
        }
        job_sum(job, &rz, 1);
        s.pq[it] = pq, s.rz[it + 1] = rz;
    }
#pragma omp parallel
#pragma omp single
    RECORD_PROOF(job->proof);
}
