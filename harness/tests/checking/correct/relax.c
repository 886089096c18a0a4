/* Jacobi sweeps in a data region, with a source that the host moves and a probe that it reads. */
#include <stdio.h>
#include <stdlib.h>

int main(void) {
    const int n = 600;
    double *u = malloc(n * sizeof *u), *next = malloc(n * sizeof *next);
    double *source = malloc(n * sizeof *source), *flux = calloc(n, sizeof *flux), sum = 0;
    for (int i = 0; i < n; i++) {
        u[i] = 1 + i % 7, source[i] = 0.25;
    }
#pragma omp target data map(tofrom : u[0 : n]) map(alloc : next[0 : n]) map(to : source[0 : n])
    for (int step = 0; step < 5; step++) {
        double change = 0;
#pragma omp target teams distribute parallel for
        for (int i = 0; i < n; i++) {
            next[i] = (u[(i + n - 1) % n] + u[(i + 1) % n]) / 2 + source[i];
        }
#pragma omp target map(tofrom : change) map(from : flux[0 : n])
        for (int i = 0; i < n; i++) {
            flux[i] = next[i] - u[i];
            change += flux[i] * flux[i];
            u[i] = next[i];
        }
#pragma omp target update from(u[10 : 4])
        printf("step %d: %.6f %.6f %.6f\n", step, change, u[10] + u[13], flux[0] + flux[n - 1]);
        for (int i = 0; i < n; i++) {
            source[i] = 0.1 * (step + i % 3);
        }
#pragma omp target update to(source[0 : n])
    }
    for (int i = 0; i < n; i++) {
        sum += u[i] * (i + 1);
    }
    printf("%.6f\n", sum);
    free(u), free(next), free(source), free(flux);
    return 0;
}
