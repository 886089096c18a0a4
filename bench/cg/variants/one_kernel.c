/* The whole solve in one region, for a grid so small that launches would take most of its time.
 *
 * OpenMP has no barrier between teams, and may run them one after another. So the loops are cut
 * into parts, and teams take numbered tickets for those. A part waits until all parts of the loop
 * before are done. Only teams that are running hold those tickets, so the wait always ends. */
#include "bench/cg/cg.h"

enum { APART = 32 }; /* so that each count has a cache line to itself */

void cg_in_one_kernel(struct system s, struct job *job) {
    const int row = s.row, plane = s.plane, end = s.end;
    const int threads = job->threads, parts = job->teams,
              length = (end - plane + parts - 1) / parts;
    const double *k = s.conductivity, *d = s.d;
    double *x = s.x, *z = s.z, *q = s.q, *even = s.p[0], *odd = s.p[1], *rz = s.rz, *pq = s.pq;
    struct proof *proof = job->proof;
    int counts[2 * APART] = {0}; /* the tickets taken, and the parts done */
#pragma omp target teams device(job->device) num_teams(parts) thread_limit(threads)                \
    map(to : counts) map(proof[ : 1])
    {
        int ticket = 0;
        double sum = 0;
#pragma omp parallel
        for (;;) {
            if (omp_get_thread_num() == 0) {
#pragma omp atomic capture
                ticket = counts[0]++;
                for (int done = 0;
                     done < ticket / parts * parts && ticket < 2 * ITERATIONS * parts;) {
#pragma omp atomic read
                    done = counts[APART];
                }
#pragma omp flush
                sum = 0;
            }
#pragma omp barrier
            const int loop = ticket / parts, it = loop / 2, first = plane + ticket % parts * length;
            if (it >= ITERATIONS) {
                break;
            }
            const int last = first + length < end ? first + length : end;
            double *old = it % 2 ? odd : even, *p = it % 2 ? even : odd;
            const double factor = ratio(rz[it], loop % 2 ? pq[it] : rz[it ? it - 1 : 0]);
#pragma omp for reduction(+ : sum) schedule(static, 1)
            for (int i = first; i < last; i++) {
                if (loop % 2 == 0) {
                    const double own = z[i] + factor * old[i],
                                 made = product(i, row, plane, k, z, factor, old);
                    p[i] = own, q[i] = made;
                    sum += own * made;
                } else {
                    const double own = d[i], moved = x[i] + factor * p[i];
                    const double next = corrected(z[i], factor, q[i], own);
                    x[i] = moved, z[i] = next;
                    sum += next * own * next;
                }
            }
            if (omp_get_thread_num() == 0) {
                if (ticket == 0) {
                    RECORD_PROOF(proof);
                }
#pragma omp atomic
                *(loop % 2 ? rz + it + 1 : pq + it) += sum;
#pragma omp flush
#pragma omp atomic
                counts[APART]++;
            }
        }
    }
    job_fetch(job, s.rz, ITERATIONS + 1);
    job_fetch(job, s.pq, ITERATIONS);
}
