/* standard.c for GCC, whose `parallel` takes most of a millisecond to start. Here a team is one
 * warp, and there are few enough for their stacks to be kept. So few warps need many loads under
 * way, and each lane reads four cells before it writes any. GCC's atomic on a double retries until
 * it wins, which took 0.4 ms among 1,024 teams, so the last team to end adds up the others' sums.
 */
#include "bench/cg/cg.h"

enum { LANES = 32, MOST_TEAMS = 1024, SPAN = 4 * LANES };

/* Past the end, a lane works on the last cell. That is a border, which gives the same each time. */
#define FOUR(step) step(a, 0) step(b, 1) step(c, 2) step(e, 3)
#define CELL(name, n) const int name = i + n * LANES < end ? i + n * LANES : end - 1;

struct partials {
    double sums[MOST_TEAMS];
    int arrived;
};

BEGIN_DECLARE_TARGET
ALWAYS_INLINE void add_up(struct partials *all, int team, int teams, double own, double *total) {
    int earlier = 0;
    all->sums[team] = own;
#pragma omp atomic capture seq_cst
    earlier = all->arrived++;
    if (earlier == teams - 1) {
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int i = 0; i < teams; i++) {
            sum += all->sums[i];
        }
        *total = sum;
        all->arrived = 0;
    }
}
END_DECLARE_TARGET

static void direct(struct system s, int it, int teams, struct partials *all, struct job *job) {
    const int row = s.row, plane = s.plane, end = s.end;
    const double *k = s.conductivity, *z = s.z, *old = s.p[it % 2], *rz = s.rz;
    double *p = s.p[1 - it % 2], *q = s.q, *pq = s.pq;
    struct proof *proof = job->proof;
#pragma omp target device(job->device) thread_limit(1) map(proof[ : 1])
#pragma omp teams distribute num_teams(teams)
    for (int team = 0; team < teams; team++) {
        const double beta = it ? ratio(rz[it], rz[it - 1]) : 0;
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int lane = 0; lane < LANES; lane++) {
            for (int i = plane + team * SPAN + lane; i < end; i += teams * SPAN) {
#define READ(j, n)                                                                                 \
    const double p_##j = z[j] + beta * old[j], q_##j = product(j, row, plane, k, z, beta, old);
#define WRITE(j, n) p[j] = p_##j, q[j] = q_##j, sum += p_##j * q_##j;
                FOUR(CELL) FOUR(READ) FOUR(WRITE)
#undef READ
#undef WRITE
            }
        }
        add_up(all, team, teams, sum, pq + it);
        if (team == 0) {
            RECORD_PROOF(proof);
        }
    }
}

static void descend(struct system s, int it, int teams, struct partials *all,
                    const struct job *job) {
    const int plane = s.plane, end = s.end;
    const double *d = s.d, *p = s.p[1 - it % 2], *q = s.q, *pq = s.pq;
    double *x = s.x, *z = s.z, *rz = s.rz;
#pragma omp target device(job->device) thread_limit(1)
#pragma omp teams distribute num_teams(teams)
    for (int team = 0; team < teams; team++) {
        const double alpha = ratio(rz[it], pq[it]);
        double sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int lane = 0; lane < LANES; lane++) {
            for (int i = plane + team * SPAN + lane; i < end; i += teams * SPAN) {
#define READ(j, n)                                                                                 \
    const double d_##j = d[j], z_##j = z[j], q_##j = q[j], x_##j = x[j] + alpha * p[j];
#define WRITE(j, n)                                                                                \
    const double next_##j = corrected(z_##j, alpha, q_##j, d_##j);                                 \
    x[j] = x_##j, z[j] = next_##j, sum += next_##j * d_##j * next_##j;
                FOUR(CELL) FOUR(READ) FOUR(WRITE)
            }
        }
        add_up(all, team, teams, sum, rz + it + 1);
    }
}

void cg_standard(struct system s, struct job *job) {
    const int useful = (s.end - s.plane) / SPAN + 1,
              teams = useful < MOST_TEAMS ? useful : MOST_TEAMS;
    struct partials all = {0};
#pragma omp target data device(job->device) map(to : all)
    for (int it = 0; it < ITERATIONS; it++) {
        cg_exchange(s, job, s.z, s.p[it % 2]);
        direct(s, it, teams, &all, job);
        job_sum_on_device(job, s.pq + it);
        descend(s, it, teams, &all, job);
        job_sum_on_device(job, s.rz + it + 1);
    }
    job_fetch(job, s.rz, ITERATIONS + 1);
    job_fetch(job, s.pq, ITERATIONS);
}
