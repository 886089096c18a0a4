/* One implicit step of heat conduction, A x = b, by conjugate gradients with Jacobi's
 * preconditioner:
 *
 *     p = z + beta p        beta = rz[k] / rz[k - 1]
 *     q = A p               pq[k] = p . q
 *     x = x + alpha p       alpha = rz[k] / pq[k]
 *     z = z - alpha q / d   rz[k + 1] = z . d z
 *
 * d is the diagonal of A, so d z is the residual. Each row ends in a border cell, each plane in a
 * border row, and a rank's planes lie between two halo planes. A border cell has d = 0 and stays
 * at zero, so every loop is flat and needs no coordinates.
 */
#ifndef CG_H
#define CG_H

#include "common/base/compiler.h"

enum { ITERATIONS = 100 };

struct system {
    int row, plane, end; /* a rank's own cells go from `plane` to before `end` */
    const double *conductivity, *d;
    double *x, *z, *q;
    double *p[2]; /* a variant that fuses its loops writes them in turn */
    double *rz, *pq;
};

BEGIN_DECLARE_TARGET

/* A tiny system is solved exactly before the last iteration. */
ON_BOTH_SIDES double ratio(double above, double below) {
    return below > 0 ? above / below : 0;
}

/* One element of A (z + beta p). A face conducts as well as the mean of its two cells. */
ON_BOTH_SIDES double product(int i, int row, int plane, const double *k, const double *z,
                             double beta, const double *p) {
    const double own = z[i] + beta * p[i];
#define FLOW(j) ((k[i] + k[j]) * (own - (z[j] + beta * p[j])))
    return own + 0.5 * (FLOW(i - 1) + FLOW(i + 1) + FLOW(i - row) + FLOW(i + row) +
                        FLOW(i - plane) + FLOW(i + plane));
#undef FLOW
}

ON_BOTH_SIDES double corrected(double z, double alpha, double q, double d) {
    const double next = z - alpha * q / (d > 0 ? d : 1); /* so that no load waits for d */
    return d > 0 ? next : 0;
}

END_DECLARE_TARGET

/* CUDA's solve, on the device's addresses. Several ranks give it what to do after each kernel. */
typedef void after_kernel(void *context, int iteration, int is_second);
typedef void cuda_solve(struct system on_device, after_kernel *after, void *context);

#ifndef __CUDACC__
#include "common/device/proof.h"
#include "common/solver/job.h"

/* Each leaves x and z on the device, and rz and pq on the host. */
typedef void cg_solve(struct system s, struct job *job);
cg_solve cg_host, cg_plain, cg_fused, cg_standard, cg_in_one_kernel;

/* Renews the halo planes of one array, or of two. */
void cg_exchange(struct system s, struct job *job, double *one, double *other);
#endif

#endif
