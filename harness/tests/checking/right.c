/* `right HABIT...`: correct programs that look like faulty ones. */
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 1000, STEPS = 4 };

struct view {
    double *cells, *spare;
};

static double sum_of(const double *a) {
    double sum = 0;
    for (int i = 0; i < N; i++) {
        sum += a[i];
    }
    return sum;
}

static void scale(double *to, const double *from) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++) {
        to[i] = 0.5 * from[i] + 1;
    }
}

static double total(const double *a) {
    double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < N; i++) {
        sum += a[i];
    }
    return sum;
}

/* The host uses the scratch array for itself, both while it is mapped and afterwards. */
static double scratch(double *a, double *b) {
    double sum = 0;
#pragma omp target data map(to : a[ : N]) map(alloc : b[ : N])
    {
        scale(b, a);
        memset(b, 1, N * sizeof *b);
        sum = total(b);
    }
    memcpy(b, a, N * sizeof *b);
    return sum + sum_of(b);
}

static double unfollowed(double *a, double *b) {
    struct view view = {a, b};
    const double *copied = NULL, *end = b + N;
    const int uses_b = a[0] < 0;
    double sum = 0;
#pragma omp target map(to : view, view.cells[ : N]) map(sum)
    sum = view.cells[1] + (uses_b ? b[0] + view.spare[0] : 0) + (double)(end - b);
    uintptr_t address = 0;
#pragma omp target map(to : view) map(from : address)
    address = (uintptr_t)view.spare;
    memcpy((void *)&copied, &address, sizeof address);
    return sum + copied[0];
}

static double device_pointers(double *a, double *b) {
    const int device = omp_get_default_device();
    struct view view = {omp_target_alloc(N * sizeof *a, device), NULL};
#pragma omp target data map(to : a[ : N]) map(from : b[ : N])
    {
#pragma omp target data use_device_ptr(a)
        view.spare = a;
#pragma omp target teams distribute parallel for map(to : view)
        for (int i = 0; i < N; i++) {
            view.cells[i] = view.spare[i];
        }
#pragma omp target teams distribute parallel for firstprivate(view)
        for (int i = 0; i < N; i++) {
            b[i] = view.cells[i];
        }
    }
    omp_target_free(view.cells, device);
    return sum_of(b);
}

/* Only the edges travel. The result's own edges are never set, and never read. */
static double halos(double *a, double *b) {
#pragma omp target data map(to : a[ : N]) map(from : b[ : N])
    for (int step = 0; step < STEPS; step++) {
#pragma omp target update from(a[1 : 1])
#pragma omp target update from(a[N - 2 : 1])
        a[0] = a[N - 2], a[N - 1] = a[1];
#pragma omp target update to(a[0 : 1])
#pragma omp target update to(a[N - 1 : 1])
#pragma omp target teams distribute parallel for
        for (int i = 1; i < N - 1; i++) {
            b[i] = (a[i - 1] + a[i + 1]) / 2;
        }
#pragma omp target teams distribute parallel for
        for (int i = 1; i < N - 1; i++) {
            a[i] = b[i];
        }
    }
    b[0] = b[N - 1] = 0;
    return sum_of(b);
}

/* The host's array is a buffer between the device's changes and their fetch. */
static double reused(double *a, double *b) {
    double sum = 0;
#pragma omp target data map(a[ : N]) map(to : b[ : N])
    {
        scale(a, a);
        memset(a, 0, N * sizeof *a);
        sum = total(b) + sum_of(a);
    }
    return sum + sum_of(a);
}

static double reset(double *a, double *b) {
    double sum = b[0];
#pragma omp target data map(alloc : a[ : N])
    for (int step = 0; step < STEPS; step++) {
#pragma omp target update to(a[ : N])
        scale(a, a);
        sum += total(a);
    }
    return sum;
}

static double temporaries(double *a, double *b) {
    double half = 0, seed = 1;
    int j = 0;
#pragma omp target map(to : a[ : N]) map(from : b[ : N])
    for (j = 0; j < N; j++) {
        half = a[j] / 2;
        seed += 1;
        b[j] = half + seed;
    }
    return sum_of(b) + seed + half + j;
}

static double deferred(double *a, double *b) {
#pragma omp target enter data map(to : a[ : N]) map(alloc : b[ : N]) nowait depend(out : a[0])
#pragma omp target nowait depend(inout : a[0])
    for (int i = 0; i < N; i++) {
        b[i] = a[i];
    }
#pragma omp target exit data map(delete : a[ : N]) map(from : b[ : N]) nowait depend(inout : a[0])
#pragma omp taskwait
    return sum_of(b);
}

static double freed_early(double *a, double *b) {
    double *big = calloc(1 << 20, sizeof *big);
#pragma omp target enter data map(to : big[ : 1 << 20])
#pragma omp target data map(to : a[ : N])
    scale(big, a);
    const double sum = total(big);
    const uintptr_t address = (uintptr_t)big;
    free(big);
    memcpy((void *)&big, &address, sizeof address);
#pragma omp target exit data map(delete : big[ : 1 << 20])
    return sum + b[0];
}

/* The check can't tell these two from faults, and must say so. */
static double next_input(double *a, double *b) {
    double sum = b[0];
#pragma omp target data map(to : a[ : N])
    for (int step = 0; step < STEPS; step++) {
        a[0] = step + 7;
        sum += total(a);
#pragma omp target update to(a[ : N])
    }
    return sum;
}

static double working_copy(double *a, double *b) {
    double sum = b[0];
    for (int step = 0; step < STEPS; step++) {
#pragma omp target data map(to : a[ : N])
        {
            scale(a, a);
            sum += total(a);
        }
    }
    return sum;
}

/* It fails unless the host's copy stays as it was. */
static double checks_itself(double *a, double *b) {
#pragma omp target data map(to : a[ : N])
    scale(a, a);
    if (a[0] != 0.5) {
        exit(1);
    }
    return b[0];
}

#define HABIT(name) {#name, name}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        double (*run)(double *a, double *b);
    } habits[] = {HABIT(scratch),     HABIT(unfollowed),   HABIT(device_pointers),
                  HABIT(halos),       HABIT(reused),       HABIT(reset),
                  HABIT(temporaries), HABIT(deferred),     HABIT(freed_early),
                  HABIT(next_input),  HABIT(working_copy), HABIT(checks_itself)};
    for (int word = 1; word < argc; word++) {
        double *a = malloc(N * sizeof *a), *b = calloc(N, sizeof *b);
        for (int i = 0; i < N; i++) {
            a[i] = i + 0.5;
        }
        for (size_t i = 0; i < sizeof habits / sizeof *habits; i++) {
            if (strcmp(argv[word], habits[i].name) == 0) {
                printf("%s %.3f\n", habits[i].name, habits[i].run(a, b));
            }
        }
        free(a);
        free(b);
    }
    return 0;
}
