/* `slow NAME`: programs that waste time outside their kernels, and some that only look so. */
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { N = 1 << 19, SIDE = 512, STEPS = 60, ROWS = 4000, WIDTH = 24 };

static double *a, *b;

static void touch(double *x, int count) {
    // touch
#pragma omp target teams distribute parallel for map(alloc : x[ : count])
    for (int i = 0; i < count; i++) {
        x[i] += 1;
    }
}

static void host_work(void) {
    for (int step = 0; step < 3; step++) {
        touch(a, 8);
        usleep(100000);
        // after the work
#pragma omp target
        {
        }
    }
}

static void long_input(void) {
    usleep(300000);
    touch(a, 8);
}

static void waits_for_tasks(void) {
#pragma omp target nowait
    for (const double start = omp_get_wtime(); omp_get_wtime() < start + 0.3;) {
    }
#pragma omp taskwait
}

static void launches(void) {
    for (int step = 0; step < 300; step++) {
        touch(a, 8);
    }
}

static void rows(void) {
    for (int r = 0; r < ROWS; r++) {
        const double *row = a + (long)r * WIDTH;
        // rows
#pragma omp target enter data map(to : row[ : WIDTH])
        (void)row;
    }
    touch(b, 8);
}

/* As many small copies, but no two could be one. */
static void scalars(void) {
    for (int step = 0; step < ROWS / 2; step++) {
        double x = step, y = step;
#pragma omp target map(x, y)
        x += y;
    }
}

static void unchanged(void) {
#pragma omp target data map(to : a[ : N])
    for (int step = 0; step < STEPS; step++) {
        touch(b, 8);
        // unchanged
#pragma omp target update from(a[ : N])
    }
}

/* The fetch brings what it brought before, and is needed. */
static void restored(void) {
#pragma omp target data map(to : a[ : N])
    for (int step = 0; step < STEPS; step++) {
        touch(b, 8);
        a[step] = 1;
#pragma omp target update from(a[ : N])
    }
}

static void settles(void) {
#pragma omp target data map(to : a[ : N])
    for (int step = 0; step < STEPS; step++) {
        touch(a, step ? 0 : N);
#pragma omp target update from(a[ : N])
    }
}

static void on_the_host(int stride) {
#pragma omp target data map(to : a[ : N])
    for (int step = 0; step < STEPS; step++) {
        touch(a, N);
#pragma omp target update from(a[ : N])
        for (int i = 0; i < N; i += stride) {
            a[i] = -1 - step;
        }
        // patched
#pragma omp target update to(a[ : N])
    }
}

static void column(void) {
    on_the_host(SIDE);
}

static void a_fifth(void) {
    on_the_host(5);
}

static void table(void) {
    double *fixed = b;
    for (int step = 0; step < STEPS; step++) {
        memset(a, step, N * sizeof *a);
        // table
#pragma omp target teams distribute parallel for map(a[ : N]) map(fixed[ : N])
        for (int i = 0; i < N; i++) {
            a[i] += fixed[i] + 1;
        }
    }
}

int main(int argc, char **argv) {
#define NAMED(name) {#name, name}
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {NAMED(host_work), NAMED(long_input), NAMED(waits_for_tasks), NAMED(launches),
                    NAMED(rows),      NAMED(scalars),    NAMED(unchanged),       NAMED(restored),
                    NAMED(settles),   NAMED(column),     NAMED(a_fifth),         NAMED(table)};
    a = calloc(N, sizeof *a), b = calloc(N, sizeof *b);
    for (size_t i = 0; argc > 1 && i < sizeof programs / sizeof *programs; i++) {
        if (strcmp(argv[1], programs[i].name) == 0) {
            programs[i].run();
            return 0;
        }
    }
    return 2;
}
