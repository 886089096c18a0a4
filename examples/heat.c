/* `heat [SIDE] [STEPS]`: a small application to try `offbench trace`, `tune` and `time` on.
 *
 * It conducts heat through a square plate by implicit steps, and solves each by conjugate
 * gradients. As in many first ports, the data stays on the device and each loop is one region.
 */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { ITERATIONS = 200 };       /* for each step */
static const double RATE = 2000; /* the time step over the square of a cell's width */

/* y = A x. The cells on the plate's edge stay at zero. */
static void apply(int side, const double *x, double *y) {
#pragma omp target teams distribute parallel for simd
    for (int i = side; i < side * (side - 1); i++) {
        const int is_edge = i % side == 0 || i % side == side - 1;
        const double around = x[i - 1] + x[i + 1] + x[i - side] + x[i + side];
        y[i] = is_edge ? 0 : x[i] + RATE * (4 * x[i] - around);
    }
}

static double dot(int n, const double *x, const double *y) {
    double sum = 0;
#pragma omp target teams distribute parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; i++) {
        sum += x[i] * y[i];
    }
    return sum;
}

/* y = a x + b y */
static void combine(int n, double a, const double *x, double b, double *y) {
#pragma omp target teams distribute parallel for simd
    for (int i = 0; i < n; i++) {
        y[i] = a * x[i] + b * y[i];
    }
}

/* Solves A u' = u, starting from u. */
static void step(int side, double *u, double *r, double *p, double *q) {
    const int n = side * side;
    apply(side, u, r);
    combine(n, 1, u, -1, r);
    combine(n, 1, r, 0, p);
    double squares = dot(n, r, r);
    for (int iteration = 0; iteration < ITERATIONS && squares > 1e-200; iteration++) {
        apply(side, p, q);
        const double length = squares / dot(n, p, q), before = squares;
        combine(n, length, p, 1, u);
        combine(n, -length, q, 1, r);
        squares = dot(n, r, r);
        combine(n, 1, r, squares / before, p);
    }
}

int main(int argc, char **argv) {
    const long side = argc > 1 ? strtol(argv[1], NULL, 10) : 768;
    const long steps = argc > 2 ? strtol(argv[2], NULL, 10) : 50, n = side * side;
    double *u = side >= 8 && side <= 20000 ? calloc(4 * n, sizeof *u) : NULL;
    if (!u) {
        fputs("heat: give a side from 8 to 20000 that fits in memory.\n", stderr);
        return 2;
    }
    for (long row = side / 4; row < side / 2; row++) {
        for (long column = side / 4; column < side / 2; column++) {
            u[row * side + column] = 100;
        }
    }
    const double start = omp_get_wtime();
    double squares = 0;
#pragma omp target data map(to : u[ : 4 * n])
    {
        for (long done = 0; done < steps; done++) {
            step((int)side, u, u + n, u + 2 * n, u + 3 * n);
        }
        squares = dot((int)n, u, u);
    }
    printf("sum of squares %.6g, in %.3f s\n", squares, omp_get_wtime() - start);
    free(u);
    return 0;
}
