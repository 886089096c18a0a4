/* Regions that use more or less of a GPU. Each function has one. */
void one_thread(double *a, int n) {
#pragma omp target map(a[ : n])
    for (int i = 0; i < n; i++) {
        a[i] += 1;
    }
}

void only_teams(double *a, int n) {
#pragma omp target teams distribute map(a[ : n])
    for (int i = 0; i < n; i++) {
        a[i] += 1;
    }
}

void one_team(double *a, int n) {
#pragma omp target parallel for simd map(a[ : n])
    for (int i = 0; i < n; i++) {
        a[i] += 1;
    }
}

void chosen_teams(double *a, int n) {
#pragma omp target teams distribute parallel for simd num_teams(n / 128) map(a[ : n])
    for (int i = 0; i < n; i++) {
        a[i] += 1;
    }
}

#pragma omp declare target
__attribute__((noinline)) static void row(double *a, int n) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) {
        a[i] += 1;
    }
}
#pragma omp end declare target

void in_a_callee(double *a, int n) {
#pragma omp target teams distribute map(a[ : n * n])
    for (int j = 0; j < n; j++) {
        row(a + (long)j * n, n);
    }
}

void no_simd(double *a, int n) {
#pragma omp target teams distribute parallel for map(a[ : n])
    for (int i = 0; i < n; i++) {
        a[i] += 1;
    }
}

void with_stack(double *a, int n) {
#pragma omp target teams distribute parallel for map(a[ : n])
    for (int i = 0; i < n; i++) {
        double own[300];
        for (int k = 0; k < 300; k++) {
            own[k] = a[k];
        }
        a[i] = own[(int)a[i]];
    }
}

int main(void) {
    return 0;
}
