/* `solver [quiet]`: many short regions. It prints a sum of what they left, unless it is quiet. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef AMOUNT
#define AMOUNT 1
#endif

enum { N = 1 << 18, STEPS = 20 };

int main(int argc, char **argv) {
    (void)argv;
    unsigned *a = calloc(N, sizeof *a), sum = 0;
    const double start = omp_get_wtime();
#pragma omp target data map(a[ : N])
    for (int step = 0; step < STEPS; step++) {
        // free
#pragma omp target teams distribute parallel for simd
        for (int i = 0; i < N; i++) {
            a[i] += AMOUNT;
        }
        // set
#pragma omp target teams distribute parallel for simd num_teams(100)
        for (int i = 0; i < N; i++) {
            a[i] += 2;
        }
    }
    for (int i = 0; i < N; i++) {
        sum += a[i];
    }
    printf("cells %d, rate 0.125\n%f\n", N, omp_get_wtime() - start);
    if (argc == 1) {
        printf("sum %u\n", sum);
    }
    free(a);
    return 0;
}
