/* The host's own solution, which is that of one plane.
 *
 * The flow starts as Poiseuille's, with noise that is the same in each plane but for a shift along
 * x. It stays so, and so one plane tells the value of every cell at a small part of the cost.
 */
#ifndef LBM_SHEET_H
#define LBM_SHEET_H

#include "bench/lbm/lbm.h"

struct sheet {
    int nx, ny;
    int shift;            /* the cell at x and z is the sheet's at x + shift z */
    double *first, *last; /* before and after the steps, by cell */
};

/* `planes` is the number on all ranks. Free both arrays. */
struct sheet sheet_solved(int nx, int ny, int64_t planes, uint64_t seed);

/* The force that keeps the flow up, and its speed at a row as a share of the fastest. */
double poiseuille_force(int ny);
double poiseuille_share(int ny, int y);
#define FASTEST 0.02

#endif
