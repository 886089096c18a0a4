/* Flow in a channel by the lattice Boltzmann method, with 19 velocities and one relaxation time.
 *
 * In each step a cell pulls each population from the neighbour that it moves away from, and relaxes
 * them all towards their equilibrium. A force drives the flow along x. The walls lie half a cell
 * beyond each end of y, and send a population back the way that it came. x and z are periodic.
 */
#ifndef LBM_H
#define LBM_H

#include <stdint.h>

#include "common/base/compiler.h"

enum { Q = 19, STEPS = 50 };
#define TAU 0.8

/* Whether a cell's populations are side by side, or each population is an array of its own. */
enum layout { BY_CELL, BY_POPULATION };

/* A rank's planes, and two halo planes after them. */
struct lattice {
    int nx, ny, planes;
    int below, above; /* the planes beyond the first and the last: halos, or else the other end */
    int64_t cells;    /* with the halos, and rounded up so that each population is aligned */
    double force;
};

BEGIN_DECLARE_TARGET

/* Opposite velocities are neighbours in this order. */
ON_BOTH_SIDES int cx(int q) {
    return "1201111202020201111"[q] - '1';
}

ON_BOTH_SIDES int cy(int q) {
    return "1112011200211112020"[q] - '1';
}

ON_BOTH_SIDES int cz(int q) {
    return "1111120111120022002"[q] - '1';
}

ON_BOTH_SIDES int opposite(int q) {
    return q % 2 ? q + 1 : q - 1;
}

ON_BOTH_SIDES double weight(int q) {
    return q == 0 ? 1.0 / 3 : q < 7 ? 1.0 / 18 : 1.0 / 36;
}

/* It takes no `struct lattice`: in a kernel, Clang 21 read that from the wrong address space. */
ON_BOTH_SIDES int64_t place(int64_t cells, enum layout layout, int q, int cell) {
    return layout == BY_CELL ? (int64_t)cell * Q + q : q * cells + cell;
}

/* Times a velocity's component. A compiler may not drop a product with 0, but may a sum with -0. */
ON_BOTH_SIDES double along(int component, double value) {
    return component > 0 ? value : component < 0 ? -value : -0.0;
}

ON_BOTH_SIDES double equilibrium(int q, double density, double ux, double uy, double uz) {
    const double u = along(cx(q), ux) + along(cy(q), uy) + along(cz(q), uz);
    return weight(q) * density * (1 - 1.5 * (ux * ux + uy * uy + uz * uz) + u * (3 + 4.5 * u));
}

ALWAYS_INLINE void pull(struct lattice l, enum layout layout, const double *from, int cell,
                        double f[Q]) {
    const int row = (int)((unsigned)cell / (unsigned)l.nx), x = cell - row * l.nx;
    const int z = (int)((unsigned)row / (unsigned)l.ny), y = row - z * l.ny;
    const int west = x ? x - 1 : l.nx - 1, east = x + 1 < l.nx ? x + 1 : 0;
    const int down = z ? z - 1 : l.below, up = z + 1 < l.planes ? z + 1 : l.above;
    UNROLLED
    for (int q = 0; q < Q; q++) {
        const int sx = cx(q) > 0 ? west : cx(q) < 0 ? east : x, sy = y - cy(q);
        const int sz = cz(q) > 0 ? down : cz(q) < 0 ? up : z;
        const int is_wall = (cy(q) > 0 && y == 0) || (cy(q) < 0 && y + 1 == l.ny);
        f[q] = from[is_wall ? place(l.cells, layout, opposite(q), cell)
                            : place(l.cells, layout, q, (sz * l.ny + sy) * l.nx + sx)];
    }
}

ALWAYS_INLINE void collide(double force, double f[Q]) {
    double density = 0, jx = 0, jy = 0, jz = 0;
    UNROLLED
    for (int q = 0; q < Q; q++) {
        density += f[q];
        jx += along(cx(q), f[q]), jy += along(cy(q), f[q]), jz += along(cz(q), f[q]);
    }
    const double volume = 1 / density;
    UNROLLED
    for (int q = 0; q < Q; q++) {
        const double settled = equilibrium(q, density, jx * volume, jy * volume, jz * volume);
        f[q] += (settled - f[q]) * (1 / TAU) + along(cx(q), 3 * weight(q) * force);
    }
}

/* A whole step of one cell, whose populations stay in registers. */
ALWAYS_INLINE void update(struct lattice l, enum layout layout, const double *from, double *to,
                          int cell) {
    double f[Q];
    pull(l, layout, from, cell, f);
    collide(l.force, f);
    UNROLLED
    for (int q = 0; q < Q; q++) {
        to[place(l.cells, layout, q, cell)] = f[q];
    }
}

END_DECLARE_TARGET

/* One step of the cells from `first` to before `end`. CUDA's takes the device's addresses, and only
 * starts its kernel. */
struct job;
typedef void lbm_sweep(struct lattice l, const double *from, double *to, int first, int end,
                       struct job *job);

#ifndef __CUDACC__
#include "common/device/proof.h"
#include "common/solver/job.h"

lbm_sweep lbm_host, lbm_plain, lbm_standard;
#endif

#endif
