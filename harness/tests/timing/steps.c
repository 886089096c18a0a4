/* `steps [WORK] [CELLS] [STEPS]`: three regions that fill a GPU. The second does WORK rounds. */
#include <stdio.h>
#include <stdlib.h>

static void relax(double *a, int n, int work) {
    // first
#pragma omp target teams distribute parallel for simd
    for (int i = 0; i < n; i++) {
        a[i] += 1;
    }
    // second
#pragma omp target teams distribute parallel for simd
    for (int i = 0; i < n; i++) {
        double x = a[i];
        for (int round = 0; round < work; round++) {
            x = 0.999 * x + 0.001;
        }
        a[i] = x;
    }
}

static void scale(double *a, int n) {
#pragma omp target teams distribute parallel for simd
    for (int i = 0; i < n; i++) {
        a[i] *= 0.5;
    }
}

static int argument(int argc, char **argv, int index, int otherwise) {
    return argc > index ? (int)strtol(argv[index], NULL, 10) : otherwise;
}

int main(int argc, char **argv) {
    const int n = argument(argc, argv, 2, 1 << 22), steps = argument(argc, argv, 3, 50);
    double *a = calloc((size_t)n, sizeof *a);
#pragma omp target data map(a[ : n])
    for (int step = 0; step < steps; step++) {
        relax(a, n, argument(argc, argv, 1, 1000));
        if (n > 1) {
            scale(a, n);
        }
    }
    printf("%.12g\n", a[0]);
    free(a);
    return 0;
}
